"""The dialog in which results leave SeqDesk: as a report, a workbook or figure files."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QLocale, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QDialog,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QFrame,
    QLineEdit,
    QRadioButton,
    QSpinBox,
    QWidget,
)

from seqdesk.core.style import SIZES_CM
from seqdesk.core.words import counted
from seqdesk.export.collections import figure_files, write_figures, write_workbook
from seqdesk.export.report import write_report
from seqdesk.export.selection import DEFAULTS, ExportOptions
from seqdesk.ui.document import Document
from seqdesk.ui.export_tree import ExportTree, Product
from seqdesk.ui.preferences import last_folder, remember_folder
from seqdesk.ui.tasks import TaskRunner, in_turns
from seqdesk.ui.widgets.basics import button, column, frame, label, row, tooltip
from seqdesk.ui.widgets.dialogs import ask_save_path, confirm
from seqdesk.ui.widgets.messages import Messages
from seqdesk.ui.widgets.progress_strip import ProgressStrip

PRODUCTS: dict[Product, tuple[str, str]] = {
    "report": ("A &report", "Readings, figures, tables in APA style, methods and references, in one document."),
    "workbook": (
        "A &workbook of tables",
        "Every row and column at full precision, with an Excel sheet for each table.",
    ),
    "figures": ("&Figures as files", "A file for each figure, at the size that your journal asks for."),
}
REPORT_KINDS = {"docx": "Word document", "pdf": "PDF", "html": "Web page"}
FIGURE_KINDS = {"png": "PNG, 300 dpi", "svg": "SVG", "pdf": "PDF"}


class ExportDialog(QDialog):
    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self._document, self._written = document, Path()
        self.runner, self.messages, self.tree = TaskRunner(self), Messages(), ExportTree()
        self.products = {product: QRadioButton(text) for product, (text, _) in PRODUCTS.items()}
        self.products["report"].setChecked(True)
        self._make_options()
        self.export_button = button("Export…", self.ask_and_export, "primary")
        self.export_button.setDefault(True)
        self.open_button = button("Open it", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(self._written)))
        self.open_button.hide()
        self._lay_out()
        self.runner.failed.connect(self.messages.error)
        self.finished.connect(self.runner.cancel)
        for changed in (self.actor_names.toggled, self.runner.busy_changed, self._group.buttonToggled):
            changed.connect(self._follow)
        self.tree.itemChanged.connect(self._enable_export)
        document.changed.connect(self._list_results)
        self._follow()
        in_turns(self, self._list_results)

    @property
    def product(self) -> Product:
        return next(product for product, choice in self.products.items() if choice.isChecked())

    def options(self) -> ExportOptions:
        return ExportOptions(
            left_out=self.tree.left_out(),
            actor_names=self.actor_names.isChecked() and self.product != "figures",
            greyscale=self.greyscale.isChecked(),
            title=self.title.text().strip() or DEFAULTS.title,
            paper=self.paper.currentData(),
            table_rows=self.table_rows.value(),
            width_cm=self.width_cm.centimetres,
            height_cm=self.height_cm.centimetres,
            figure_formats=tuple(suffix for suffix, box in self.figure_formats.items() if box.isChecked()),
        )

    def ask_and_export(self) -> None:
        if path := self._ask_folder() if self.product == "figures" else self._ask_file():
            self.export(path)

    def export(self, path: Path) -> None:
        """`path` is a folder for figures, and otherwise a file."""
        write = {"report": write_report, "workbook": write_workbook, "figures": write_figures}[self.product]
        work = partial(write, self._document.project, self.tree.chosen(), path, options=self.options())
        self.messages.show_notices(())
        self.open_button.hide()
        self.runner.start(work, lambda _: self._finish(path))

    def _finish(self, path: Path) -> None:
        self._written = path
        self.messages.post("done", f"Saved {'in ' if path.is_dir() else 'as '}“{path.name}”.", "info")
        self.open_button.show()
        self.open_button.setFocus()

    def _ask_file(self) -> Path | None:
        if self.product == "workbook":
            return ask_save_path(self, "Save the workbook", f"{self._document.name} tables", {"xlsx": "Excel workbook"})
        kinds = {self.format.currentData(): self.format.currentText()}
        return ask_save_path(self, "Save the report", f"{self._document.name} report", kinds)

    def _ask_folder(self) -> Path | None:
        if not (name := QFileDialog.getExistingDirectory(self, "Choose a folder for the figures", str(last_folder()))):
            return None
        remember_folder(folder := Path(name))
        files = figure_files(self._document.project, self.tree.chosen(), self.options())
        if there := sum((folder / file).exists() for file in files):
            text = f"“{folder.name}” has {counted(there, 'figure')} of the same name already."
            return folder if confirm(self, text, "Replace") else None
        return folder

    def _make_options(self) -> None:
        self.title = QLineEdit(DEFAULTS.title, maxLength=200)
        self.format, self.paper = QComboBox(), QComboBox()
        for suffix, name in REPORT_KINDS.items():
            self.format.addItem(name, suffix)
        american = QLocale.system().territory() in (QLocale.Country.UnitedStates, QLocale.Country.Canada)
        for paper in ("Letter", "A4") if american else ("A4", "Letter"):
            self.paper.addItem(paper, paper)
        self.table_rows = QSpinBox(minimum=5, maximum=1000, singleStep=10, value=DEFAULTS.table_rows, prefix="At most ")
        self.table_rows.setToolTip(tooltip("A longer table shows its most telling rows, and says so."))
        self.width_cm, self.height_cm = Length("Width", 17.0), Length("Height", 10.0)
        if width := self._document.project.style.saved_width_cm:
            self.width_cm.box.setValue(width)
            self.width_cm.automatic.setChecked(False)
        self.figure_formats = {suffix: QCheckBox(name) for suffix, name in FIGURE_KINDS.items()}
        for suffix, box in self.figure_formats.items():
            box.setChecked(suffix in DEFAULTS.figure_formats)
            box.toggled.connect(self._enable_export)
        self.greyscale = QCheckBox("Figures in &greyscale")
        self.actor_names = QCheckBox("Include &names of actors, sessions and files")

    def _lay_out(self) -> None:
        self._group, self._form = QButtonGroup(self), QFormLayout()
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        choices = column(spacing=2)
        for product, choice in self.products.items():
            self._group.addButton(choice)
            choice.setAccessibleDescription(PRODUCTS[product][1])
            about = label(PRODUCTS[product][1], "muted")
            about.setContentsMargins(22, 0, 0, 6)
            choices.addWidget(choice)
            choices.addWidget(about)
        rows: list[tuple[str, QWidget, set[Product]]] = [
            ("F&ormat", self.format, {"report"}),
            ("&Title", self.title, {"report"}),
            ("&Paper", self.paper, {"report"}),
            ("Rows in a ta&ble", self.table_rows, {"report"}),
            ("Wi&dth", self.width_cm, {"figures"}),
            ("&Height", self.height_cm, {"figures"}),
            ("Formats", frame(row(*self.figure_formats.values(), None, spacing=12)), {"figures"}),
            ("", self.greyscale, {"report", "figures"}),
            ("", self.actor_names, {"report", "workbook"}),
        ]
        self._applies = {widget: products for _, widget, products in rows}
        for text, widget, _ in rows:
            if text:
                self._form.addRow(text, widget)
                widget.setAccessibleName(text.replace("&", ""))
                self._form.labelForField(widget).setMinimumHeight(widget.sizeHint().height())  # level with its field
            else:
                self._form.addRow(widget)
        title = label("What to make", "section")
        options = frame(column(title, choices, self._form, None, spacing=8))
        options.setFixedWidth(self.fontMetrics().averageCharWidth() * 56)
        ticks = [button(text, partial(self.tree.tick_results, text == "All"), "link") for text in ("All", "None")]
        heading = row(label("What to include", "section", wrap=False), None, *ticks)
        title.setMinimumHeight(heading.sizeHint().height())
        results = column(heading, self.tree, spacing=4, grow=self.tree)
        middle = row(options, results, spacing=24, grow=results)
        actions = row(self.open_button, None, button("Close", self.reject), self.export_button)
        strip = ProgressStrip(self.runner, "Exporting")
        self.setLayout(column(middle, self.messages, strip, actions, spacing=12, margin=18, grow=middle))
        self.resize(880, 560)

    def _list_results(self) -> None:
        self.tree.show_project(self._document.project)
        self._follow()

    def _follow(self) -> None:
        for widget, products in self._applies.items():
            self._form.setRowVisible(widget, self.product in products)
        self.tree.offer(self.product, self.actor_names.isChecked())
        self._enable_export()

    def _enable_export(self) -> None:
        possible = self.product != "figures" or any(box.isChecked() for box in self.figure_formats.values())
        self.export_button.setEnabled(bool(possible and self.tree.chosen()) and not self.runner.busy)


class Length(QFrame):
    """A length in cm, or none for whatever suits each figure."""

    def __init__(self, name: str, suggested: float) -> None:
        super().__init__()
        least, most = SIZES_CM
        self.box = QDoubleSpinBox(decimals=1, minimum=least, maximum=most, singleStep=0.5, suffix=" cm")
        self.box.setValue(suggested)
        self.box.setAccessibleName(f"{name} in centimetres")
        self.automatic = QCheckBox("To suit each figure")
        self.automatic.setAccessibleName(f"{name} to suit each figure")
        self.automatic.toggled.connect(self.box.setDisabled)
        self.automatic.setChecked(True)
        self.setFocusProxy(self.automatic)
        self.setLayout(row(self.automatic, self.box, spacing=12, grow=self.box))

    @property
    def centimetres(self) -> float | None:
        return None if self.automatic.isChecked() else self.box.value()
