"""The report as one HTML file that needs nothing else."""

from base64 import b64encode

from seqdesk.core.files import bundled
from seqdesk.core.progress import Progress
from seqdesk.export.figures import figure_svg
from seqdesk.export.report.blocks import INK, LOOKS, Paragraph, PrintedFigure, Report


def html_report(report: Report, progress: Progress) -> bytes:
    import jinja2

    def picture(block: PrintedFigure) -> str:
        return b64encode(figure_svg(block.figure, report.style, block.size_cm).encode()).decode()

    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.tests["paragraph"] = lambda block: isinstance(block, Paragraph)
    template = environment.from_string((bundled("resources") / "report.html").read_text(encoding="utf-8"))
    parts = template.generate(report=report, blocks=report.each(progress), picture=picture, looks=LOOKS, ink=INK)
    return b"".join(part.encode() for part in parts)  # joining text would hold the GIL
