"""Labeling functions, side by side with Snorkel's pandas applier: rules, plain Python, a shared parse.

    python benchmarks/functions.py [--data FOLDER] [--rows 1000 20000]

Needs the `snorkel` extra and spaCy's `en_core_web_sm`. Both sides get the same DataFrame of distinct
rows, and must give the same votes. Times are seconds, with imports, pipelines and `re.compile`
done on both sides. Our first call of some rules includes building their RE2 automaton.
"""

import argparse
import csv
import gc
import json
import re
import time
from pathlib import Path

import numpy as np
import pandas as pd
from cases import SHARED
from contest import Row, print_rows
from snorkel.labeling import LabelingFunction, PandasLFApplier
from snorkel.preprocess.nlp import SpacyPreprocessor

import bootstrap
from bootstrap.labeling import scanning, translate

DATA = SHARED / "data"
LABELS = ["ham", "spam"]
WORDS = "free win prize call txt claim cash urgent mobile reply love home sorry later"
PIPELINE = "en_core_web_sm"
MOST_PARSED = 2000
"""Snorkel parses about a hundred rows a second."""


def messages(data, count):
    """Real text messages, made distinct by a number where there are too few."""
    lines = (data / "corpora/sms/train.jsonl").read_text(encoding="utf-8").splitlines()
    texts = list(dict.fromkeys(json.loads(line)["text"] for line in lines))
    made = [texts[at % len(texts)] + (f" {at}" if at >= len(texts) else "") for at in range(count)]
    return pd.DataFrame({"text": made, "sender": [f"user{at % 97}" for at in range(count)]})


def rules(data):
    with (data / "raw/sms-rules.tsv").open(encoding="utf-8") as file:
        listed = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))

    def peer(name, search, vote):
        return LabelingFunction(name, lambda x: vote if search(x.text) else -1)

    named = [(f"rule_{at}", rule["pattern"], rule["label"]) for at, rule in enumerate(listed)]
    return (
        [bootstrap.regex(*rule) for rule in named],
        [peer(name, re.compile(pattern).search, LABELS.index(label)) for name, pattern, label in named],
    )


def plain_functions(ham, spam, abstain):
    """Twenty functions of the usual sorts, written once for both sides' ways of voting."""
    return [
        *(lambda x, word=word: spam if word in x.text.lower() else abstain for word in WORDS.split()),
        lambda x: ham if len(x.text) < 30 else abstain,
        lambda x: ham if len(x.text.split()) < 5 else abstain,
        lambda x: spam if x.text.count("!") > 2 else abstain,
        lambda x: ham if x.text.endswith("?") else abstain,
        lambda x: spam if x.text.isupper() else abstain,
        lambda x: spam if x.sender == "user7" else abstain,
    ]


def parse_functions(ham, spam, abstain):
    return [
        lambda x: spam if any(entity.label_ == "MONEY" for entity in x.doc.ents) else abstain,
        lambda x: ham if any(token.pos_ == "PRON" for token in x.doc[:3]) else abstain,
        lambda x: spam if any(token.dep_ == "ROOT" and token.tag_ == "VB" for token in x.doc) else abstain,
    ]


def on_both_sides(write, pre=()):
    return (
        [bootstrap.labeling_function(f, name=f"f{at}") for at, f in enumerate(write("ham", "spam", None))],
        [LabelingFunction(f"f{at}", f, pre=list(pre)) for at, f in enumerate(write(0, 1, -1))],
    )


def timed(work):
    gc.collect()
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def compare(work, frame, functions, again=3):
    """Our first call, and the median of some later ones."""
    ours, peers = functions
    scanning._scanner.cache_clear()
    translate._parse.cache_clear()
    translate._character.cache_clear()
    (votes, first), *later = [
        timed(lambda: bootstrap.apply(ours, frame, labels=LABELS, pipeline=PIPELINE).to_numpy())
        for _ in range(1 + again)
    ]
    expected, peer = timed(lambda: PandasLFApplier(peers).apply(frame, progress_bar=False))
    np.testing.assert_array_equal(votes, expected)
    yield Row(f"{work}, first call", len(frame), first, peer)
    if later:
        yield Row(f"{work}, later calls", len(frame), np.median([seconds for _, seconds in later]), peer)


def measure(sizes=(1000, 20_000), data=DATA):
    bootstrap.apply([bootstrap.regex("imports", "a", "ham")], messages(data, 1), labels=LABELS)
    for size in sizes:
        frame = messages(data, size)
        yield from compare("73 regular expressions", frame, rules(data))
        yield from compare("20 plain Python functions", frame, on_both_sides(plain_functions))
    for size in sorted({min(size, MOST_PARSED) for size in sizes}):
        memoised = SpacyPreprocessor("text", "doc", PIPELINE, memoize=True)
        functions = on_both_sides(parse_functions, [memoised])
        bootstrap.apply(functions[0], ["Loads the pipeline."], labels=LABELS, pipeline=PIPELINE)
        yield from compare("3 functions that share a parse", messages(data, size), functions, again=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 20_000])
    arguments = parser.parse_args()
    print_rows(measure(arguments.rows, arguments.data))


if __name__ == "__main__":
    main()
