"""The examples in the manual run, page by page, in an empty folder.

A ``python`` block runs, and sees the names of the blocks above it. A block of any language with
``title="NAME"`` is written to that file first. A ``bash`` block after ``<!-- run -->`` has its
``bootstrap`` commands run. ``<!-- not run -->`` on the line before a block skips it, and
``<!-- needs MODULE -->`` anywhere on a page skips the page where that module is absent.
"""

import re
import shlex
import sys
from pathlib import Path
from types import ModuleType

import pytest

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(
    r"^(?:<!-- (?P<mark>run|not run) -->\n+)?```(?P<language>\w*)(?P<options>[^\n]*)\n(?P<code>.*?)^```$",
    re.MULTILINE | re.DOTALL,
)
TITLE = re.compile(r'title="([^"]+)"')


def examples(page):
    blocks = BLOCK.finditer(page.read_text(encoding="utf-8"))
    return [block for block in blocks if block["mark"] != "not run"]


PAGES = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    if any(block["language"] == "python" or block["mark"] for block in examples(page))
]


def run_command(line, monkeypatch):
    from bootstrap.cli.app import main

    monkeypatch.setattr(sys, "argv", shlex.split(line, comments=True))
    try:
        main()
    except SystemExit as stop:
        assert not stop.code, f"`{line}` exited with status {stop.code}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    for needed in re.findall(r"<!-- needs ([\w.]+) -->", text):
        pytest.importorskip(needed)
    monkeypatch.chdir(tmp_path)
    module = ModuleType("example")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    for block in examples(page):
        if title := TITLE.search(block["options"]):
            Path(title[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(title[1]).write_text(block["code"], encoding="utf-8")
        if block["language"] == "python":
            # Padding makes a traceback give the line on the page.
            code = "\n" * text.count("\n", 0, block.start("code")) + block["code"]
            exec(compile(code, str(page), "exec"), vars(module))
        elif block["mark"] == "run":
            for line in block["code"].replace("\\\n", " ").splitlines():
                if line.startswith("bootstrap "):
                    run_command(line, monkeypatch)
