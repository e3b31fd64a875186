"""Two jobs from raw text to ranked facts: chemicals that cause diseases, and married couples.

Usage: python benchmarks/raw_text.py [JOB...] [--data DIR] [--work DIR] [--set KEY=VALUE]...

`cdr` hides half of the abstracts' facts and counts how many of the top new facts are among them. The spouse
jobs are scored against spouse_labels.tsv, which is model-labelled. A fact that it lacks is printed.
There, "yes" means that the sentence says the two are or were married, even if a name is partial or untidy.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from cases import SHARED

from bootstrap.core.hashing import draw
from bootstrap.core.settings.inputs import FileSettings, LimitSettings
from bootstrap.core.sources import Source
from bootstrap.core.text import fold
from bootstrap.corpus.readers.documents import read_pubtator

COUPLES = """Stephen Fry,Elliott Spencer; Jerry Casale,Krista Napp; Rachel Hattingh,Graham Marshall;
Scott Burkhart,Donna Burkhart; Xi Jinping,Peng Liyuan; Beverly Rogers,Jim Rogers; Miko Grimes,Brent Grimes;
Aaron Paul,Lauren Parsekian; Kevin Clifton,Karen Clifton; Sandra Torres,Alvaro Colom; Alex Alexander,Iris Xie;
Danny Cohen,Noreena Hertz; Jada Pinkett-Smith,Will Smith; Terrence Howard,Mira Pak;
Gilbert Diendere,Fatou Diendere"""
CDR_TASK = """name = "cdr"
kind = "relation"
labels = ["causes"]
corpus.paths = ["abstracts.jsonl"]
seeds.paths = ["known.csv"]

[candidates]
terms = { Chemical = "Chemical.txt", Disease = "Disease.txt" }
"""
SPOUSE_TASK = """name = "{name}"
kind = "relation"
labels = ["spouse"]
symmetric = ["spouse"]
nlp.pipeline = "{pipeline}"
seeds.paths = ["couples.csv"]

[corpus]
paths = [{articles}]
names = ["id", "text"]
unescape = true
"""
PIPELINES = {"spouses": "en_core_web_sm", "spouses-default": "blank:en"}


def write_pairs(path: Path, pairs: Iterable[Sequence[str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("head", "tail"), *pairs])


def prepare_cdr(data: Path, folder: Path) -> None:
    """A concept is named by its commonest spelling, and a term stands for its commonest concept."""
    paths = sorted((data / "raw" / "cdr").glob("*.txt"))
    rows = [
        row for path in paths for _, row in read_pubtator(Source(path, "", FileSettings(), LimitSettings()))
    ]
    spellings, meanings = defaultdict(Counter), defaultdict(Counter)
    for row in rows:
        for start, end, kind, concept in row["mentions"]:
            if concept and "|" in concept:
                continue  # "renal and liver failure" is a phrase about two concepts, not a term
            term = row["text"][start:end]
            term = term if term.isupper() else term.lower()
            spellings[concept][term] += 1
            meanings[term][kind, concept] += 1

    def name(concept: str) -> str:
        return f"{max(spellings[concept], key=spellings[concept].get, default='')} [{concept}]".strip()

    for kind in "Chemical", "Disease":
        chosen = ((term, *counts.most_common(1)[0][0]) for term, counts in sorted(meanings.items()))
        lines = [f"{term}\t{name(c) if c else ''}\n" for term, its_kind, c in chosen if its_kind == kind]
        (folder / f"{kind}.txt").write_text("".join(lines), encoding="utf-8")
    abstracts = (json.dumps({"id": row["id"], "text": row["text"]}) + "\n" for row in rows)
    (folder / "abstracts.jsonl").write_text("".join(abstracts), encoding="utf-8")
    facts = sorted({(name(head), name(tail)) for row in rows for head, tail, _ in row["label"]})
    shuffled = [fact for _, fact in sorted(zip(draw(map(str, facts), 0, "half"), facts, strict=True))]
    write_pairs(folder / "known.csv", shuffled[::2])
    write_pairs(folder / "hidden.csv", shuffled[1::2])
    (folder / "task.toml").write_text(CDR_TASK, encoding="utf-8")


def prepare_spouses(data: Path, folder: Path) -> None:
    write_pairs(folder / "couples.csv", (couple.strip().split(",") for couple in COUPLES.split(";")))
    articles = json.dumps(str(data.resolve() / "raw" / "news" / "articles.tsv"))
    task = SPOUSE_TASK.format(name=folder.name, pipeline=PIPELINES[folder.name], articles=articles)
    (folder / "task.toml").write_text(task, encoding="utf-8")


def new_facts(folder: Path, settings: Sequence[str]) -> list[dict[str, Any]]:
    command, out = [str(Path(sys.executable).with_name("bootstrap"))], folder / "facts.jsonl"
    subprocess.run(
        [*command, "run", folder, *(f"--set={s}" for s in settings)], check=True, stdout=sys.stderr
    )
    subprocess.run([*command, "export", folder, "--facts", "--out", out], check=True, stdout=sys.stderr)
    with out.open(encoding="utf-8") as file:
        return [fact for fact in map(json.loads, file) if fact["new"]]


def score_cdr(folder: Path, facts: list[dict[str, Any]]) -> dict[str, float]:
    with (folder / "hidden.csv").open(encoding="utf-8", newline="") as file:
        hidden = {(fold(row["head"]), fold(row["tail"])) for row in csv.DictReader(file)}
    right = [(fold(fact["head"]), fold(fact["tail"])) in hidden for fact in facts]
    return {
        "hidden_in_top_100": sum(right[:100]),
        "hidden": len(hidden),
        "new_facts": len(facts),
        "precision": round(sum(right) / max(len(facts), 1), 3),
        "recall": round(sum(right) / len(hidden), 3),
    }


def score_spouses(facts: list[dict[str, Any]]) -> dict[str, float]:
    with Path(__file__).with_name("spouse_labels.tsv").open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        labels = {frozenset((fold(r["head"]), fold(r["tail"]))): r["married"] == "yes" for r in rows}
    verdicts = [labels.get(frozenset((fold(fact["head"]), fold(fact["tail"])))) for fact in facts[:50]]
    for fact, verdict in zip(facts, verdicts, strict=False):
        if verdict is None:
            print(
                "Unread:", fact["head"], "|", fact["tail"], "|", fact["evidence"][0]["text"], file=sys.stderr
            )
    return {"top": len(verdicts), "right": verdicts.count(True), "unread": verdicts.count(None)}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("jobs", nargs="*", default=["cdr", *PIPELINES], help=f"cdr, {', '.join(PIPELINES)}")
    parser.add_argument("--data", type=Path, default=SHARED / "data")
    parser.add_argument("--work", type=Path, help="keep the task folders here")
    parser.add_argument("--set", action="append", default=[], dest="settings")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for job in args.jobs:
            folder = (args.work or Path(scratch)) / job
            folder.mkdir(parents=True, exist_ok=True)
            (prepare_cdr if job == "cdr" else prepare_spouses)(args.data, folder)
            facts = new_facts(folder, args.settings)
            print(
                json.dumps(
                    {"job": job} | (score_cdr(folder, facts) if job == "cdr" else score_spouses(facts))
                )
            )


if __name__ == "__main__":
    main()
