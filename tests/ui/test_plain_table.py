from PySide6.QtWidgets import QStackedWidget, QWidget

from seqdesk.ui import tasks
from seqdesk.ui.widgets.tables import PlainTable


def test_a_table_on_a_page_that_comes_to_the_front_is_painted_in_a_later_turn(qtbot):
    pages, table = QStackedWidget(), PlainTable("Table")
    qtbot.addWidget(pages)
    pages.addWidget(QWidget())
    pages.addWidget(table)
    pages.show()
    tasks.finish_work()
    pages.setCurrentWidget(table)
    assert not table.viewport().updatesEnabled()
    tasks.finish_work()
    assert table.viewport().updatesEnabled()
