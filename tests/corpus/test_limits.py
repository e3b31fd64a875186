"""Input past a limit is refused, in a process whose memory and processor time are capped."""

import gzip
import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
import pytest
from support.corpora import load_file, relation_task, write

from bootstrap.core.errors import InputError
from bootstrap.corpus.writers import write_rows

CAPPED = """
import resource, sys
from bootstrap.core.errors import InputError
from bootstrap.core.settings.task import Task
from bootstrap.corpus.loading import load_corpus
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in sys.argv[1:]:
    try:
        load_corpus(Task(name="t", kind="relation", labels=["r"], corpus={"paths": [path]}))
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_the_default_limits_refuse_before_the_caps_are_reached(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    two_gigabytes = gzip.compress(b"a" * 10**6) * 2000
    files = {
        "line.jsonl.gz": (two_gigabytes, "row_chars"),
        "string.json.gz": (gzip.compress(b'["') + two_gigabytes, "json_chars"),
        "quote.csv.gz": (
            gzip.compress(b'text\n"') + gzip.compress((b"a" * 999 + b"\n") * 1000) * 2000,
            "row_chars",
        ),
        "book.txt.gz": (gzip.compress((b"a " * 499 + b"\n") * 1000) * 2000, "document_chars"),
        "deep.jsonl": ('{"text": "a", "b": ' + "[" * 10**6, "json_depth"),
        "names.txt": (", ".join(f"Name{n}" for n in range(20_000)), "sentence_mentions"),
    }
    for name, (content, _) in files.items():
        write(tmp_path, name, content)
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *files], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    for line, (name, (_, limit)) in zip(done.stdout.splitlines(), files.items(), strict=True):
        assert name in line and f"limits.{limit}" in line


@pytest.mark.parametrize("name", ["c.jsonl.gz", "c.parquet", "c.spacy", "c.xlsx"])
def test_the_decompressed_size_is_limited(tmp_path, name):
    path, rows = tmp_path / name, [{"text": "a" * 5000}]
    if name == "c.xlsx":
        pd.DataFrame(rows).to_excel(path)
        with ZipFile(path, "a", ZIP_DEFLATED) as archive:
            archive.writestr("padding", "a" * 5000)
    else:
        write_rows(rows, path)
    with pytest.raises(InputError, match=r"limits\.decompressed_bytes = 4,000"):
        load_file(tmp_path, name, path.read_bytes(), limits={"decompressed_bytes": 4000})


def test_input_at_a_limit_is_read(tmp_path):
    row = {"text": "Ann met Bob and Cy. " + "[" * 99, "deep": [[1]]}
    limits = {"json_depth": 3, "document_chars": 119, "sentence_mentions": 3}
    assert len(load_file(tmp_path, "c.jsonl", [row], relation_task, limits=limits).dataset) == 3
    for name, value in limits.items():
        with pytest.raises(InputError, match=name):
            load_file(tmp_path, "c.jsonl", [row], relation_task, limits=limits | {name: value - 1})
