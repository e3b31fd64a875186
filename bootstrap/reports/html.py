"""A document as one page that needs no other file, script or host."""

from base64 import b64encode
from functools import cache
from importlib.resources import files
from itertools import groupby

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bootstrap.reports.document import COMMAND, Block, Document, Plot
from bootstrap.reports.plots import picture
from bootstrap.reports.terminal import printable


def render_page(document: Document) -> str:
    page = _templates().get_template("page.html")
    return page.render(title=document.title, styles=Markup(stylesheet()), body=render_body(document))


def render_body(document: Document) -> Markup:
    """For a page of another's making, which must link ``stylesheet`` and allow ``data:`` images."""
    return Markup(_templates().get_template("document.html").render(document=document))


def stylesheet() -> str:
    return (files(__package__) / "templates" / "report.css").read_text("utf-8")


@cache
def _templates() -> Environment:
    return environment()


def environment(*packages: str) -> Environment:
    """Escapes every value. The templates of ``packages`` can use those of the reports."""
    made = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in (*packages, "bootstrap.reports")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else printable(value),
    )
    made.filters |= {"by_kind": _by_kind, "image": _image, "around_commands": COMMAND.split}
    return made


def _by_kind(blocks: list[Block]) -> list[tuple[str, list[Block]]]:
    """Neighbours of one kind, so that plots can share a row."""
    return [(kind.__name__, list(alike)) for kind, alike in groupby(blocks, type)]


def _image(plot: Plot) -> str:
    return f"data:image/svg+xml;base64,{b64encode(picture([plot], 'svg')).decode()}"
