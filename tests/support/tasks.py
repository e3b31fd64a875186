"""Small made-up tasks that run in a fraction of a second, with no encoder."""

import csv
import json
import random

import tomli_w

CAUSES = ["storm", "virus", "drought", "fire", "frost", "leak", "strike", "quake", "fog", "rust"]
EFFECTS = ["delays", "fever", "famine", "damage", "losses", "mould", "queues", "panic", "crashes", "cracks"]
THINGS = ["book", "chair", "lamp", "garden", "window", "bottle", "letter", "basket", "coat", "clock"]
ENDINGS = ["last week", "in the north", "on Monday", "as expected", "once again", "near the coast"]
FORWARD, BACKWARD = "causes(e1,e2)", "causes(e2,e1)"
WORDS = {
    "ham": ["lunch", "meeting", "mother", "tomorrow", "thanks", "homework", "train", "dinner"],
    "spam": ["prize", "winner", "cash", "offer", "claim", "bonus", "urgent", "voucher"],
}


def pair_row(id_, first, between, second, ending="today"):
    start = 4 + len(first) + len(between) + 2
    text = f"The {first} {between} {second} {ending}."
    return {"id": id_, "text": text, "e1": [4, 4 + len(first)], "e2": [start, start + len(second)]}


def relation_rows(count=300, seed=0):
    """The rows, and each id's true class. A fifth of them state the relation."""
    rng, rows, truth = random.Random(seed), [], {}
    for number in range(count):
        label = [FORWARD, BACKWARD, *["none"] * 8][number % 10]
        cause, effect = rng.choice(CAUSES), rng.choice(EFFECTS)
        parts = {
            FORWARD: (cause, rng.choice(["led to", "triggered"]), effect),
            BACKWARD: (effect, rng.choice(["resulted from", "stemmed from"]), cause),
            "none": (
                rng.choice(THINGS),
                rng.choice(["lay beside a", "was under a", "and a"]),
                rng.choice(THINGS),
            ),
        }[label]
        rows.append(pair_row(f"r{number}", *parts, f"{rng.choice(ENDINGS)} at {rng.randrange(1000)}"))
        truth[f"r{number}"] = label
    return rows, truth


def text_rows(count=200, seed=0):
    rng, rows, truth = random.Random(seed), [], {}
    for number in range(count):
        label = ["ham", "spam"][number % 2]
        words = [*rng.sample(WORDS[label], 3), rng.choice(THINGS), rng.choice(ENDINGS)]
        rows.append({"id": f"t{number}", "text": " ".join(words)})
        truth[f"t{number}"] = label
    return rows, truth


def seed_pairs(rows, truth, count=10):
    """The first pairs that the rows state, as `head,tail,label`."""
    found = {}
    for row in rows:
        names = [row["text"][slice(*row[side])] for side in ("e1", "e2")]
        if truth[row["id"]] != "none":
            found[tuple(names if truth[row["id"]] == FORWARD else names[::-1])] = None
    return [[*pair, "causes"] for pair in list(found)[:count]]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_csv(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def write_task(folder, settings, rows, seeds=(), gold=None):
    """Write a task folder, and return it. ``gold`` maps ids to labels."""
    folder.mkdir(parents=True, exist_ok=True)
    files = {"corpus": {"paths": [write_jsonl(folder / "corpus.jsonl", rows).name]}}
    if seeds:
        header = ["head", "tail", "label"] if settings["kind"] == "relation" else ["text", "label"]
        files["seeds"] = {"paths": [write_csv(folder / "seeds.csv", header, seeds).name]}
    if gold:
        files["gold"] = {"paths": [write_csv(folder / "gold.csv", ["id", "label"], gold.items()).name]}
    (folder / "task.toml").write_text(tomli_w.dumps(files | {"features": {"encoder": "none"}} | settings))
    return folder


def relation_task(folder, gold=0, **settings):
    """A task of 300 pairs and 10 seeds, with gold for its last ``gold`` rows."""
    rows, truth = relation_rows()
    settings = {"name": "causes", "kind": "relation", "labels": ["causes"]} | settings
    return write_task(
        folder, settings, rows, seed_pairs(rows, truth), dict(list(truth.items())[300 - gold :])
    )


def text_task(folder, gold=0, **settings):
    """A task of 200 texts and 4 seed words, with gold for its last ``gold`` rows."""
    rows, truth = text_rows()
    seeds = [[word, label] for label, words in WORDS.items() for word in words[:2]]
    settings = {"name": "mail", "kind": "text", "labels": ["ham", "spam"]} | settings
    return write_task(folder, settings, rows, seeds, dict(list(truth.items())[200 - gold :]))
