"""Tasks drawn afresh from the public data: new seeds, new gold, and harder variants."""

import csv
import json
import os
import random
import re
import sys
import tomllib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

SHARED = Path(os.environ.get("BOOTSTRAP_SHARED", Path(__file__).resolve().parents[2] / "shared"))
sys.path.insert(0, str(SHARED / "tools"))
NO_FOLDER = ("entity-destination", "entity-origin", "instrument-agency", "member-collection")


@dataclass(frozen=True)
class Case:
    name: str
    settings: dict
    train: list[dict]
    test: list[dict]
    truth: dict[str, str]
    seeds: list[dict] = field(default_factory=list)
    gold: list[dict] = field(default_factory=list)

    @property
    def answers(self) -> dict[str, str]:
        return {row["id"]: self.truth[row["id"]] for row in self.test}


def task_names(group: str, kind: str) -> list[str]:
    """Settings are chosen on the group "tuning" alone; "untuned" is only reported on."""
    folders = sorted((SHARED / "data" / {"tuning": "tasks", "untuned": "validation"}[group]).iterdir())
    names = [folder.name for folder in folders if load(folder.name).settings["kind"] == kind]
    return [*names, *NO_FOLDER] if (group, kind) == ("untuned", "relation") else names


@cache
def _rows(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as file:
        return list(map(json.loads, file))


@cache
def load(name: str) -> Case:
    if name in NO_FOLDER:
        return only_relations(load("nine-relations"), [name], name)
    folder = next(SHARED.glob(f"data/*/{name}/task.toml")).parent
    task = tomllib.loads((folder / "task.toml").read_text())
    corpus = (folder / task["corpus"]["paths"][0]).resolve()
    train, test = _rows(corpus), _rows(corpus.with_name("test.jsonl"))
    truth = dict.fromkeys((row["id"] for row in train), "none")
    for answers in ("train-answers.csv", "answers.csv"):
        with (folder / answers).open(encoding="utf-8") as file:
            truth |= {row["id"]: row["label"] for row in csv.DictReader(file)}
    settings = {key: task[key] for key in ("name", "kind", "labels", "symmetric") if key in task}
    return Case(name, settings, train, test, truth)


def only_relations(case: Case, labels: list[str], name: str) -> Case:
    truth = {key: label if label.partition("(")[0] in labels else "none" for key, label in case.truth.items()}
    return replace(case, name=name, settings=case.settings | {"labels": labels}, truth=truth)


def _fact(row: dict, label: str) -> tuple[str, str, str]:
    first, second = (row["text"][slice(*row[key])].lower() for key in ("e1", "e2"))
    return *((second, first) if label.endswith("(e2,e1)") else (first, second)), label.partition("(")[0]


def with_seeds(
    case: Case, draw: random.Random, count: int, *, wrong: float = 0, typical: bool = False
) -> Case:
    """``count`` pairs for each relation. Typical ones come from the rows with its commonest wordings."""
    facts = []
    for relation in case.settings["labels"]:
        true = [row for row in case.train if case.truth[row["id"]].partition("(")[0] == relation]
        if typical:
            wordings = Counter(map(_wording, true))
            true = sorted(true, key=lambda row: -wordings[_wording(row)])[: len(true) // 3]
        pairs = sorted({_fact(row, case.truth[row["id"]]) for row in true})
        facts += draw.sample(pairs, min(count - round(count * wrong), len(pairs)))
        others = draw.sample(
            [row for row in case.train if case.truth[row["id"]] == "none"], round(count * wrong)
        )
        facts += [_fact(row, relation + draw.choice(["(e1,e2)", "(e2,e1)"])) for row in others]
    return replace(case, seeds=[dict(zip(("head", "tail", "label"), fact, strict=True)) for fact in facts])


def _wording(row: dict) -> str:
    return row["text"][row["e1"][1] : row["e2"][0]].lower()


def with_gold(case: Case, draw: random.Random, count: int = 200) -> Case:
    rows = draw.sample(case.train, count)
    return replace(case, gold=[{"id": row["id"], "label": case.truth[row["id"]]} for row in rows])


def with_balanced_gold(case: Case, draw: random.Random) -> Case:
    sides = (
        [row for row in case.train if (case.truth[row["id"]] == "none") == side] for side in (True, False)
    )
    rows = [row for side in sides for row in draw.sample(side, 50)]
    return replace(case, gold=[{"id": row["id"], "label": case.truth[row["id"]]} for row in rows])


def with_function(case: Case, draw: random.Random, precision: float | None) -> Case:
    """A function with this precision and 30% recall, or one that votes as often at random."""
    true = [row["id"] for row in case.train if case.truth[row["id"]] != "none"]
    false = [row["id"] for row in case.train if case.truth[row["id"]] == "none"]
    right = round(0.3 * len(true))
    if precision is None:
        rows = draw.sample(true + false, round(right / 0.9))
    else:
        rows = draw.sample(true, right) + draw.sample(false, round(right / precision) - right)
    guesses = [case.settings["labels"][0] + direction for direction in ("(e1,e2)", "(e2,e1)")]
    votes = {
        key: case.truth[key] if precision and case.truth[key] != "none" else draw.choice(guesses)
        for key in rows
    }
    train = [
        row | {"votes": {"simulated": votes[row["id"]]}} if row["id"] in votes else row for row in case.train
    ]
    return replace(case, train=train)


def with_narrow_function(case: Case) -> Case:
    """A rule for just one wording: the word between the mentions that tells most of one class."""
    total = Counter(word for row in case.train for word in set(_wording(row).split()))
    true = (row for row in case.train if case.truth[row["id"]] != "none")
    own = Counter((word, case.truth[row["id"]]) for row in true for word in set(_wording(row).split()))
    word, label = max(sorted(own), key=lambda found: own[found] * (own[found] / total[found[0]]) ** 3)
    train = [row | {"votes": {word: label}} if word in _wording(row).split() else row for row in case.train]
    return replace(case, train=train)


def thinned(case: Case, draw: random.Random, rare: Callable[[str], bool], share: float) -> Case:
    """Drop rows of the rare classes until they are this share of the corpus, and of the test rows."""

    def thin(rows: list[dict]) -> list[dict]:
        few, rest = ([row for row in rows if rare(case.truth[row["id"]]) == side] for side in (True, False))
        return rest + draw.sample(few, min(round(len(rest) * share / (1 - share)), len(few)))

    return replace(case, train=thin(case.train), test=thin(case.test))


def skewed(case: Case, draw: random.Random) -> Case:
    """Every second class keeps a quarter of its share."""
    rare = set(case.settings["labels"][1::2])
    share = sum(case.truth[row["id"]] in rare for row in case.train) / len(case.train)
    return thinned(case, draw, rare.__contains__, share / 4)


def smaller(case: Case, draw: random.Random) -> Case:
    return replace(case, train=draw.sample(case.train, 1000))


def fewer_functions(case: Case, draw: random.Random) -> Case:
    """A third of each class's functions, and at least one."""
    by_class: dict[str, list[str]] = {}
    for name, label in sorted(
        {name: label for row in case.train for name, label in row["votes"].items()}.items()
    ):
        by_class.setdefault(label, []).append(name)
    kept = {name for names in by_class.values() for name in draw.sample(names, -(-len(names) // 3))}
    votes = [{name: label for name, label in row["votes"].items() if name in kept} for row in case.train]
    return replace(case, train=[row | {"votes": own} for row, own in zip(case.train, votes, strict=True)])


def seed_words(case: Case, draw: random.Random) -> Case:
    """No functions; for each class, three of its eight most telling words."""
    words = {row["id"]: set(re.findall(r"[a-z]{3,}", row["text"].lower())) for row in case.train}
    total, seeds = Counter(word for found in words.values() for word in found), []
    for label in case.settings["labels"]:
        own = Counter(word for key, found in words.items() if case.truth[key] == label for word in found)
        telling = sorted(own, key=lambda word: (-own[word] * (own[word] / total[word]) ** 6, word))
        seeds += [{"text": word, "label": label} for word in draw.sample(telling[:8], 3)]
    return replace(case, train=[row | {"votes": {}} for row in case.train], seeds=seeds)


def with_settings(case: Case, **settings: object) -> Case:
    return replace(case, settings=case.settings | settings)


Variant = Callable[[Case, random.Random], Case]
WORDS = {"encoder": "none"}
VARIANTS: dict[str, dict[str, Variant]] = {
    "relation": {
        "plain": lambda case, draw: with_seeds(case, draw, 20),
        "gold": lambda case, draw: with_gold(with_seeds(case, draw, 20), draw),
        "balanced-gold": lambda case, draw: with_balanced_gold(with_seeds(case, draw, 20), draw),
        "5-seeds": lambda case, draw: with_seeds(case, draw, 5),
        "100-seeds": lambda case, draw: with_seeds(case, draw, 100),
        "typical-seeds": lambda case, draw: with_seeds(case, draw, 20, typical=True),
        "wrong-seeds": lambda case, draw: with_seeds(case, draw, 20, wrong=0.1),
        "unrelated-seeds": lambda case, draw: with_seeds(case, draw, 10, wrong=1),
        "1000-rows": lambda case, draw: with_seeds(smaller(case, draw), draw, 20),
        "rare": lambda case, draw: with_seeds(thinned(case, draw, "none".__ne__, 0.01), draw, 10),
        "good-function": lambda case, draw: with_function(with_seeds(case, draw, 5), draw, 0.9),
        "random-function": lambda case, draw: with_function(with_seeds(case, draw, 5), draw, None),
        "narrow-function": lambda case, draw: with_narrow_function(with_seeds(case, draw, 20)),
        "no-encoder": lambda case, draw: with_settings(with_seeds(case, draw, 20), features=WORDS),
        "causality": lambda case, draw: with_settings(with_seeds(case, draw, 20), plugins=["causality"]),
        "causality-5-seeds": lambda case, draw: with_settings(
            with_seeds(case, draw, 5), plugins=["causality"]
        ),
        "causality-no-seeds": lambda case, draw: with_settings(case, plugins=["causality"]),
    },
    "text": {
        "plain": lambda case, draw: case,
        "gold": with_gold,
        "1000-rows": smaller,
        "few-functions": fewer_functions,
        "few-functions-gold": lambda case, draw: with_gold(fewer_functions(case, draw), draw),
        "skewed": skewed,
        "seed-words": seed_words,
        "no-encoder": lambda case, draw: with_settings(case, features=WORDS),
    },
}


def make_case(name: str, variant: str, number: int) -> Case | None:
    """None where the variant does not apply. The variants of one draw share their random state."""
    case = load(name)
    if variant.startswith("causality") and name != "cause-effect":
        return None
    if len(case.settings["labels"]) > 1 and (variant == "rare" or variant.endswith("-function")):
        return None
    return VARIANTS[case.settings["kind"]][variant](case, random.Random(f"{name} {number}"))
