"""Users' text stays text, and their folders stay out."""

import csv
import html
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests import synthetic
from tests.report.states import NASTY, pages, pair, rendered, undrawn
from workbench.report import markup
from workbench.report.blocks import Bullets, Listing, Listings, Table, Text
from workbench.report.privacy import without_folders

to_html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render
marks = st.text("ab1 .)(_*`[]<>|$&~#-+=!\\\n:;", min_size=1, max_size=12).filter(str.strip)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(marks)
def test_markdown_shows_exactly_the_words(text):
    page = to_html(markup.markdown([Text(text), Table(["h"], [[text]], "l"), Bullets([Text(text)])], ""))
    page = page.replace("<span>$</span>", "$")
    for tag in ("p", "td", "li"):
        assert html.unescape(re.search(f"<{tag}>([^<]*)</{tag}>", page)[1]) == " ".join(text.split())


@pytest.mark.parametrize("text", ["2024. A year", "1) first", "--- ", "=== "])
def test_markdown_starts_no_list_or_rule(text):
    assert to_html(markup.markdown([Text(text)], "")) == f"<p>{text.strip()}</p>\n"


def test_code_cannot_leave_its_fence():
    code = "a\n```\n<b>\n````"
    assert to_html(markup.markdown([Listings([Listing(code, "text")])], "")).count("<pre>") == 1


def test_pages_show_awkward_text_and_gain_no_tags_from_it():
    *_, files = rendered("nasty")
    for page in (files["index.html"].decode(), to_html(files["report.md"].decode())):
        assert not re.search("<(script|b|c|em)>", page)
        assert page.count("<details") == page.count("</details>")
        assert NASTY in html.unescape(page.replace("<span>$</span>", "$"))


def test_no_cell_of_a_table_is_a_formula():
    *_, files = rendered("nasty")
    tables = [content.decode() for path, content in files.items() if path.endswith(".csv")]
    cells = {cell for table in tables for row in csv.reader(io.StringIO(table)) for cell in row}
    assert f"'{NASTY}" in cells
    assert all(float(cell) < 0 for cell in cells if cell.startswith(("=", "+", "-", "@")))


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("in '/home/ann/.cache/x/model.stan', line 3", "in 'model.stan', line 3"),
        ("/tmp/a-1/b.hpp:3: error\n/usr/bin/ld failed", "b.hpp:3: error\nld failed"),
        ("clang -I/opt/ann/include", "clang -Iinclude"),
        ("/Users/Ann Lee/work/my.bug is empty", "my.bug is empty"),
        ("jags/textbook: x <- a / b/c // (1/2)/n", "jags/textbook: x <- a / b/c // (1/2)/n"),
    ],
)
def test_folders_are_cut_from_messages(message, shown, monkeypatch):
    monkeypatch.setenv("HOME", "/Users/Ann Lee")
    assert without_folders(message) == shown


def test_no_file_names_a_folder_that_an_engine_mentioned():
    message = "cannot open /home/ann/model.hpp"
    model, _ = undrawn(synthetic.results(pair() | {"stan/textbook": synthetic.failed(message=message)}))
    files = pages([model], {"other": message})
    assert b"cannot open model.hpp" in files["index.html"]
    assert not any(b"/home/ann" in content for content in files.values())
