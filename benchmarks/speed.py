"""Every speed figure, side by side with its peer. Needs an idle machine, Snorkel, torch and transformers.

python benchmarks/speed.py [growth] [workers] [run] [rerun] [commands] [functions] [label-model] [encoder]
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
import tomli_w
from cases import SHARED, load

from bootstrap.core.candidate import Candidate, Mention
from bootstrap.core.settings.task import Task
from bootstrap.models.features import Featurizer

TASKS = SHARED / "data" / "tasks"
WORDS_ALONE = ("--set", "features.encoder=none")
PEER = """
import sys
sys.path.insert(0, sys.argv.pop(1))
import peers
peers.ROUNDS, classify = int(sys.argv.pop(1)), peers.classify
peers.classify = lambda *arguments: sys.exit(not classify(*arguments))  # only the first is Snorkel's pipeline
peers.main()
"""


def process(*words, cache=None):
    """The seconds and peak gigabytes of one process, and what it printed."""
    environment = os.environ | ({"BOOTSTRAP_CACHE": str(cache)} if cache else {})
    with tempfile.TemporaryFile("w+") as printed, tempfile.TemporaryFile("w+") as errors:
        started = perf_counter()
        child = subprocess.Popen(
            [sys.executable, *map(str, words)], stdout=printed, stderr=errors, env=environment
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = perf_counter() - started
        printed.seek(0), errors.seek(0)
        assert status == 0, errors.read()
        return seconds, usage.ru_maxrss / 1e6, printed.read()


def command(scratch, *words):
    return process("-m", "bootstrap", *words, "--db", scratch / "store.db", cache=scratch / "cache")


def empty_cache(scratch):
    """The converted encoder stays: it is made once on a machine, not once for a task."""
    for section in (scratch / "cache").glob("*"):
        if section.name != "encoders":
            shutil.rmtree(section)


def show(work, rows, ours, peer):
    print(f"{work:52}{rows:>10,}{ours:>10.3f}{peer:>10.3f}{peer / ours:>8.1f}x", flush=True)


def functions(scratch):
    from functions import measure

    for row in measure():
        show(*row)


def label_model(scratch):
    from label_model_speed import measure

    for row in measure():
        show(*row)


def encoder(scratch):
    import torch
    from transformers import AutoModel, AutoTokenizer

    task = Task(name="t", kind="relation", labels=["r"])
    model = AutoModel.from_pretrained(task.features.encoder, num_hidden_layers=task.features.layers).eval()
    tokenizer, featurizer = AutoTokenizer.from_pretrained(task.features.encoder), Featurizer(task)

    def on_torch(rows):
        torch.set_num_threads(os.cpu_count())  # CTranslate2 leaves OpenMP at one
        rows = sorted(rows, key=lambda row: len(row["text"]))
        for batch in (rows[at : at + 32] for at in range(0, len(rows), 32)):
            texts = [row["text"] for row in batch]
            inputs = tokenizer(texts, padding=True, return_tensors="pt", return_offsets_mapping=True)
            starts, ends = inputs.pop("offset_mapping")[:, None].unbind(-1)
            spans = torch.tensor([[row["e1"], row["e2"], [row["e1"][1], row["e2"][0]]] for row in batch])
            inside = ((ends > spans[..., :1]) & (starts < spans[..., 1:])).float()
            with torch.inference_mode():
                shares = inside / inside.sum(-1, keepdim=True).clamp(min=1)
                shares @ model(**inputs).last_hidden_state
                shares @ model.embeddings.word_embeddings(inputs["input_ids"])

    def ours(rows):
        mentions = ([Mention(row["text"][slice(*row[e])], *row[e]) for e in ("e1", "e2")] for row in rows)
        featurizer.transform(
            [Candidate(r["id"], r["text"], *m) for r, m in zip(rows, mentions, strict=True)], keep=False
        )

    distinct = list(
        {row["text"]: row for name in ("cause-effect", "founded-by") for row in load(name).train}.values()
    )
    for size in 10, 1000, 20_000:
        seconds = []
        for work in ours, on_torch:
            started = perf_counter()
            work(distinct[:size])
            seconds.append(perf_counter() - started)
        if size > 10:  # the first is a warm-up
            show("Encoding and pooling", size, *seconds)


def run(scratch):
    for name in "youtube", "trec", "cause-effect", "founded-by":
        times = []
        for _ in range(3):
            empty_cache(scratch)
            (scratch / "store.db").unlink(missing_ok=True)
            times.append(command(scratch, "run", TASKS / name, *WORDS_ALONE)[0])
        iterations = len(json.loads(command(scratch, "report", TASKS / name, "--json")[2])["iterations"])
        peer = [process("-c", PEER, SHARED / "tools", iterations, TASKS / name)[0] for _ in range(3)]
        show(
            f"A whole run of {name}, {iterations} iterations",
            len(load(name).train),
            np.median(times),
            np.median(peer),
        )


def rerun(scratch):
    command(scratch, "run", "support")
    empty_cache(scratch)
    seconds = []
    for phrase in "caused by", "caused by the":
        rule = f"def caused(x):\n    return 'cause-effect(e2,e1)' if {phrase!r} in x.between else None\n"
        (scratch / "rule.py").write_text(f"import bootstrap\n@bootstrap.labeling_function\n{rule}")
        seconds.append(
            command(scratch, "run", TASKS / "cause-effect", "--set", f"plugins={scratch}/rule.py")[0]
        )
    show("cause-effect after an edit, against its first run", 8000, *reversed(seconds))


def commands(scratch):
    task, out = TASKS / "cause-effect" / "with-gold.toml", scratch / "out.jsonl"
    test = SHARED / "data" / "corpora" / "semeval" / "test.jsonl"
    command(scratch, "run", task)
    print(f"{'--help':20}{process('-m', 'bootstrap', '--help')[0]:6.2f} s")
    for name, *words in [
        ("runs",),
        ("run",),
        ("predict", test, "--out", out),
        ("export", "--out", out),
        ("report",),
        ("report", "--out", scratch / "report"),
        ("sweep",),
        ("explain", "17"),
        ("diagnose",),
    ]:
        title = name + " --out" * (name == "report" and bool(words))
        print(f"{title:20}{command(scratch, name, task, *words)[0]:6.2f} s", flush=True)


def write_large_task(folder, size):
    """Distinct rows: each real sentence again, with other words put between and after its mentions."""
    draw, rows = random.Random(0), load("cause-effect").train
    words = sorted({word for row in rows for word in row["text"].split()})
    folder.mkdir(exist_ok=True)
    with (folder / "corpus.jsonl").open("w") as file:
        for number in range(size):
            row, extra = rows[number % len(rows)], f"{draw.choice(words)} " * (number >= len(rows))
            start, end = row["e2"]
            text = f"{row['text'][:start]}{extra}{row['text'][start:]} {draw.choice(words)}"
            spans = {"e1": row["e1"], "e2": [start + len(extra), end + len(extra)]}
            file.write(json.dumps({"id": str(number), "text": text} | spans) + "\n")
    task = load("cause-effect").settings | {"name": folder.name, "corpus": {"paths": ["corpus.jsonl"]}}
    seeds = {"paths": [str(TASKS / "cause-effect" / "seeds.csv")]}
    (folder / "task.toml").write_text(tomli_w.dumps(task | {"seeds": seeds}))


def growth(scratch):
    for size, options in (100_000, WORDS_ALONE), (1_000_000, WORDS_ALONE), (10_000, ()), (100_000, ()):
        write_large_task(folder := scratch / f"rows-{size}", size)
        empty_cache(scratch)
        features = "words" if options else "encoder"
        steps = {"run": (*options, "--set", "loop.iterations=3", "--set", "loop.tolerance=0")}
        if options:
            out = ("--out", scratch / "out.jsonl")
            steps |= {"predict": (folder / "corpus.jsonl", *out), "export": out, "report": ()}
        for name, words in steps.items():
            seconds, gigabytes, _ = command(scratch, name, folder, *words)
            print(
                f"{name:8}{features:8}{size:>10,}{seconds:8.1f} s{gigabytes:6.2f} GB",
                flush=True,
            )


def workers(scratch):
    print(process(Path(__file__).with_name("workers.py"))[2], end="")


if __name__ == "__main__":
    # A child's peak memory starts at its parent's, so growth comes before this process loads torch.
    parts = [growth, workers, run, rerun, commands, functions, label_model, encoder]
    print(f"{'Work':52}{'Rows':>10}{'Ours':>10}{'Peer':>10}{'Ratio':>9}")
    with tempfile.TemporaryDirectory() as folder:
        for part in parts:
            if part.__name__.replace("_", "-") in sys.argv[1:] or len(sys.argv) == 1:
                part(Path(folder))
