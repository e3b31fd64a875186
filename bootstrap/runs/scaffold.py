"""Writes a new task folder: one that fits the user's corpus, or a starter task to edit."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import tomli_w

from bootstrap.core.errors import InputError
from bootstrap.core.settings.task import Task
from bootstrap.core.task_file import FILE_NAME, STARTERS, make_task
from bootstrap.corpus.inspection import Inspection, Kind, inspect_file, inspect_seeds, kind_of_seeds
from bootstrap.corpus.loading import stream_candidates

EXAMPLES = {"relation": "causality", "text": "support"}
PLACEHOLDERS = {"relation": ["related"], "text": ["first", "second"]}
SEEDS_FILE = "seeds.csv"
EXAMPLE_PAIRS = 5
_MORE = """
# A rule votes where it matches, and need not always be right.
# [[rules]]
# name = "my_rule"
# label = {label}
# keywords = ["a word", "or phrase"]

# The default encoder is one 440 MB download. To run on words alone, with no download:
# [features]
# encoder = "none"
"""
_PIPELINE = """
# To tell people from places and firms in raw text, after `python -m spacy download en_core_web_sm`:
# [nlp]
# pipeline = "en_core_web_sm"
"""


def write_task(
    folder: Path,
    corpus: Path | None = None,
    kind: Kind | None = None,
    labels: Sequence[str] = (),
    encoding: str = "utf-8",
    seeds: Path | None = None,
) -> list[str]:
    """Return what the user should know of it. No file is replaced."""
    name = folder.resolve().name or "task"
    if corpus is not None:
        found = inspect_file(corpus, kind or (kind_of_seeds(seeds, encoding) if seeds else None), encoding)
        if seeds:
            inspect_seeds(seeds, found, encoding)
        files, notes = _for_corpus(name, folder, corpus, seeds, found, labels)
    elif labels or seeds:
        raise InputError("--labels and --seeds go with --corpus. Without it, the task is an example to edit.")
    else:
        files = _example(name, kind or "relation")
        notes = ["It is an example: put your own rows in its files."]
    if taken := [file for file in files if (folder / file).exists()]:
        raise InputError(
            f"{folder} already has {', '.join(taken)}. Choose another folder; nothing was written."
        )
    folder.mkdir(parents=True, exist_ok=True)
    for file, text in files.items():
        (folder / file).write_text(text, encoding="utf-8", newline="")
    return [f"Wrote {', '.join(files)} in {folder}.", *notes]


def _example(name: str, kind: Kind) -> dict[str, str]:
    paths = sorted(path for path in (STARTERS / EXAMPLES[kind]).iterdir() if path.is_file())
    files = {path.name: path.read_text(encoding="utf-8") for path in paths if path.suffix != ".md"}
    _, _, rest = files[FILE_NAME].partition(f'name = "{EXAMPLES[kind]}"\n')
    return files | {FILE_NAME: "# An example. Its rows are model-written.\n" + _toml({"name": name}) + rest}


def _for_corpus(
    name: str, folder: Path, corpus: Path, seeds: Path | None, found: Inspection, labels: Sequence[str]
) -> tuple[dict[str, str], list[str]]:
    top: dict[str, Any] = {"name": name, "kind": found.kind}
    enough = len(found.labels) >= len(PLACEHOLDERS[found.kind])
    top["labels"] = list(labels or (found.labels if enough else found.labels + PLACEHOLDERS[found.kind]))
    if symmetric := [label for label in found.symmetric if label in top["labels"]]:
        top["symmetric"] = symmetric
    sections: dict[str, dict[str, Any]] = {"corpus": {}} | found.settings
    sections["corpus"] = {"paths": [_path_from(folder, corpus)], **sections["corpus"]}
    if seeds:
        sections["seeds"] = {"paths": [_path_from(folder, seeds)], **sections.get("seeds", {})}
    files: dict[str, str] = {}
    notes = [f"It is a {found.kind} task, with the labels {', '.join(top['labels'])}.", *found.notes]
    task = make_task(top | sections, folder=folder, origin="The new task")
    if not enough and not seeds:
        files[SEEDS_FILE] = _csv(
            _example_pairs(task, corpus) if task.kind == "relation" else _example_words(task, found)
        )
        sections["seeds"] = {"paths": [SEEDS_FILE]}
        notes.append(
            f"The corpus has no labels, so the rows of {SEEDS_FILE} are placeholders to show its form. "
            f"Replace them{'' if labels else f', and the labels in {FILE_NAME},'} with what you know."
            " To start from a table of your own, give --seeds."
        )
    tables = "".join(f"\n[{section}]\n{_toml(keys)}" for section, keys in sections.items())
    more = _MORE.format(label=_value(top["labels"][-1]))
    if task.kind == "relation":
        tables = "# symmetric = [...]  # the labels that have no direction\n" * (not symmetric) + tables
        more += _PIPELINE
    return {FILE_NAME: _toml(top) + tables + more} | files, notes


def _path_from(folder: Path, path: Path) -> str:
    """Relative where the two are near each other, so that they can move together."""
    folder, path = folder.resolve(), path.resolve()
    near = path.is_relative_to(folder.parent) or path.is_relative_to(Path.cwd())
    return Path(os.path.relpath(path, folder) if near else path).as_posix()


def _example_pairs(task: Task, corpus: Path) -> list[Sequence[str]]:
    candidates = islice(chain.from_iterable(stream_candidates(task, None, corpus)), 2000)
    pairs = Counter((x.e1.text, x.e2.text) for x in candidates if x.e1 and x.e2)
    if not pairs:
        raise InputError(f"No sentence of {corpus} has two mentions. For whole texts, give --kind text.")
    return [
        ("head", "tail", "label"),
        *((*pair, task.labels[0]) for pair, _ in pairs.most_common(EXAMPLE_PAIRS)),
    ]


def _example_words(task: Task, found: Inspection) -> list[Sequence[str]]:
    texts = Counter(word for text in found.texts for word in dict.fromkeys(re.findall(r"\w+", text.lower())))
    # The commonest words are in every class, so they would suggest none.
    words = sorted(texts, key=lambda word: (len(word) < 5, abs(texts[word] - len(found.texts) / 10)))
    return [("text", "label"), *zip(words, task.labels * 2, strict=False)]


def _csv(rows: Sequence[Sequence[str]]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def _toml(settings: dict[str, Any]) -> str:
    return "".join(f"{key} = {_value(value)}\n" for key, value in settings.items())


def _value(value: Any) -> str:
    """On one line, as a person would write it."""
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, dict):
        return f"{{ {', '.join(tomli_w.dumps(value).splitlines())} }}"
    return tomli_w.dumps({"_": value}).removeprefix("_ = ").strip()
