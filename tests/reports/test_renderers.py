import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support.cli import invoke
from support.reported import FUNCTION, RED, SCRIPT, marked_up_task
from support.tasks import relation_task

from bootstrap.reports.document import Document, Section, Table
from bootstrap.reports.files import file_stems
from bootstrap.reports.markdown import render_markdown
from bootstrap.reports.terminal import console


@pytest.fixture(autouse=True)
def eighty_columns(monkeypatch):
    monkeypatch.setattr(console, "_width", 80)


def test_markup_shows_as_typed_in_the_terminal(tmp_path):
    shown = invoke("report", marked_up_task(tmp_path), "--full").stdout
    assert all(typed in shown for typed in (SCRIPT, RED, FUNCTION)) and "\x1b" not in shown


def test_tables_fit_eighty_columns_with_no_figure_broken(tmp_path):
    invoke("run", relation_task(tmp_path, gold=160), "--set", "loop.tolerance=0")
    shown = invoke("report", tmp_path, "--full").stdout
    assert max(map(len, re.findall("─+", shown))) <= 80
    markdown = invoke("report", tmp_path, "--markdown").stdout
    assert set(re.findall(r"[\d.]*\d\d-[\d.]+\d|\d+/\d+", markdown)) <= set(shown.split())


@given(
    st.lists(
        st.text("a1 _*|\\`<>&;#[]()~$!", min_size=1).map(lambda text: " ".join(text.split())).filter(bool),
        min_size=2,
        max_size=2,
    )
)
def test_a_markdown_parser_reads_cells_back_as_typed(cells):
    text = render_markdown(Document("t", "s", [Section("x", [Table("", ["a", "b"], [cells])])]))
    inlines = [
        token for token in MarkdownIt().enable(["table", "strikethrough"]).parse(text) if token.children
    ]
    assert [[(part.type, part.content) for part in token.children] for token in inlines[-2:]] == [
        [("text", cell)] for cell in cells
    ]


@given(
    st.lists(
        st.text(min_size=1, max_size=200) | st.sampled_from(["a/b", "a:b", "A_B", "..", "nul", "Nul.x"]),
        unique=True,
    )
)
def test_file_names_are_safe_and_distinct_everywhere(labels):
    stems = file_stems(labels)
    assert len({stem.casefold() for stem in stems}) == len(labels)
    for stem in stems:
        assert 0 < len(stem.encode()) < 200 and not set(stem) & set('<>:"/\\|?*\0\n')
        assert stem[0] != "." and stem[-1] not in ". " and stem.split(".")[0].lower() != "nul"
