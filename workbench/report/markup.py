"""Writing blocks as HTML and as Markdown, in which users' text stays text."""

import base64
import re
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from workbench.report.blocks import Block, Cell, Listing
from workbench.report.style import ENGINE_COLOURS

_ACTIVE_IN_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]")
_LIST_NUMBER = re.compile(r"^\d+(?=[.)]( |$))")


def html(blocks: Sequence[Block], images: Mapping[str, bytes]) -> str:
    """A fragment of a page, with its figures inside it."""
    return _templates().get_template("blocks.html").render(blocks=blocks, images=images)


def html_page(title: str, fragments: Iterable[str]) -> Iterator[str]:
    """A page in pieces, which takes each fragment only as it comes to it."""
    template = _templates().get_template("page.html")
    return template.generate(title=title, fragments=map(Markup, fragments), colours=ENGINE_COLOURS)


def markdown(blocks: Sequence[Block], folder: str) -> str:
    """`folder` is the way from the Markdown file to its figures."""
    return _templates().get_template("blocks.md").render(blocks=blocks, folder=folder)


def _plain(text: str) -> str:
    """One line of Markdown that shows exactly these words."""
    escaped = _ACTIVE_IN_MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))
    escaped = _LIST_NUMBER.sub(r"\g<0>\\", escaped)
    return escaped.replace("$", "<span>$</span>")  # GitHub sees mathematics even after a backslash


def _fence(code: str) -> str:
    """More backticks than the code has anywhere in a row."""
    return "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])


def _highlight(listing: Listing) -> Markup:
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import get_lexer_by_name

    lexer = get_lexer_by_name(listing.language, stripnl=False)
    lines = highlight(listing.code, lexer, HtmlFormatter(nowrap=True)).removesuffix("\n").split("\n")
    tags = dict.fromkeys(listing.marked, '<span class="line marked">')
    return Markup("".join(f"{tags.get(n, '<span class=line>')}{line}\n</span>" for n, line in enumerate(lines, 1)))


def _inline(png: bytes) -> Markup:
    """The attributes of an `img` that holds this image. Its size lets the browser keep room for it."""
    width, height = struct.unpack(">II", png[16:24])
    return Markup(f'width="{width}" height="{height}" src="data:image/png;base64,{base64.b64encode(png).decode()}"')


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("workbench.report"),
        autoescape=lambda name: str(name).endswith(".html"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "cell": lambda cell: Cell(cell) if isinstance(cell, str) else cell,
        "plain": _plain,
        "one_line": lambda text: " ".join(text.split()),
        "url": quote,
        "fence": _fence,
        "highlight": _highlight,
        "inline": _inline,
    }
    return environment
