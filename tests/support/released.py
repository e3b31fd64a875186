"""Writes a small store with this version, for later versions to open.

From tests/, once for each release that changes what is stored: python -m support.released
"""

import gzip
import json
import os
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from support.tasks import WORDS, relation_rows, seed_pairs, text_rows

import bootstrap

FOLDER = Path(__file__).resolve().parents[1] / "store" / "released"


def contents(db, run_id):
    """All that a user can read back of a run."""
    run = bootstrap.open_run(run=run_id, db=db)
    rows, _ = (relation_rows if run.task.kind == "relation" else text_rows)(10, seed=1)
    columns = ["id", "label", "probability"]
    frames = {
        "metrics": run.metrics[["iteration", "promoted", "f1", "ece"]],
        "labels": run.labels()[[*columns, "text", "split", "source"]],
        "predictions": run.predict(rows)[columns],
        "promotions": run.promotions[["iteration", "id", "label"]],
        "answers": bootstrap.review(run, db=db).labels()[["id", "label", "queue"]],
    }
    tables = {name: json.loads(frame.to_json(orient="values")) for name, frame in frames.items()}
    return tables | {"task": run.task.name, "stop_reason": run.stop_reason, "cutoff": run.cutoff}


def write_runs(db):
    pairs, truth = relation_rows(60)
    seeds = [dict(zip(("head", "tail", "label"), seed, strict=True)) for seed in seed_pairs(pairs, truth, 6)]
    texts, classes = text_rows(40)
    rules = [bootstrap.keywords(label, words[:3], label) for label, words in WORDS.items()]
    for labels, given, answers, encoder in [
        (["causes"], {"corpus": pairs, "seeds": seeds}, truth, {"gold.holdout_fraction": 0.5}),
        (["ham", "spam"], {"corpus": texts, "functions": rules}, classes, {"features.encoder": "none"}),
    ]:
        gold = [{"id": name, "label": label} for name, label in list(answers.items())[-20:]]
        run = bootstrap.run(labels=labels, gold=gold, settings=encoder, db=db, quiet=True, **given)
        for queue in (bootstrap.review(run, name, db=db) for name in ("improve", "audit")):
            queue.answer({question.id: answers[question.id] for question in queue.questions(2)})
        run.report(on=given["corpus"][:10], gates=["batch.drift<=1"])
        yield run.id


if __name__ == "__main__":
    os.chdir(FOLDER.anchor)  # a run stores its folder, and this one says nothing of the machine
    with tempfile.TemporaryDirectory() as scratch:
        db, name = Path(scratch, "store.db"), version("weak-bootstrap")
        expected = {run_id: contents(db, run_id) for run_id in list(write_runs(db))}
        with closing(sqlite3.connect(db)) as connection:
            connection.execute("VACUUM INTO ?", [f"{db}.whole"])
        (FOLDER / f"{name}.db.gz").write_bytes(gzip.compress(Path(f"{db}.whole").read_bytes(), mtime=0))
        (FOLDER / f"{name}.json").write_text(json.dumps(expected) + "\n")
