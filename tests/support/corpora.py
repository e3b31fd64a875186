"""Writes small input files and loads them."""

import json

from bootstrap.core.settings.task import Task
from bootstrap.corpus.loading import load_corpus


def text_task(folder=".", **settings):
    return Task(**{"name": "t", "kind": "text", "labels": ["ham", "spam"], "folder": folder} | settings)


def relation_task(folder=".", **settings):
    return Task(**{"name": "t", "kind": "relation", "labels": ["causes"], "folder": folder} | settings)


def write(folder, name, content):
    """Write text, bytes or JSON rows, and return the section of a task that names the file."""
    if isinstance(content, list):
        content = "".join(json.dumps(row) + "\n" for row in content)
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return {"paths": [name]}


def load_file(folder, name, content, task=text_task, corpus=None, **settings):
    return load_corpus(task(folder, corpus=write(folder, name, content) | (corpus or {}), **settings))


def marked(sentence, name=None, **columns):
    """A row from a sentence whose two mentions are in [brackets]."""
    for side in "e1", "e2":
        sentence = sentence.replace("[", f"<{side}>", 1).replace("]", f"</{side}>", 1)
    return {"text": sentence, "id": name} | columns


def texts(loaded):
    return {x.id: x.text for x in loaded.dataset.candidates}


def pairs(loaded):
    return [(x.e1.text, x.e2.text) for x in (loaded.dataset.candidates[row] for row in loaded.file_order)]


def seeded(loaded):
    data = loaded.dataset
    found = zip(data.seeds.rows, data.seeds.labels, strict=True)
    return sorted((data.candidates[row].id, data.classes.names[label]) for row, label in found)


def training(loaded):
    data = loaded.dataset
    return {x.id: data.classes.names[at] for x, at in zip(data.candidates, data.gold, strict=True) if at >= 0}


def held_out(loaded):
    data, found = loaded.dataset, zip(loaded.holdout.rows, loaded.holdout.labels, strict=True)
    return {data.candidates[row].id: data.classes.names[label] for row, label in found}
