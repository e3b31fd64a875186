"""What the review queues are worth, with the true labels as the reviewer.

python benchmarks/review.py improve [--draws 5] [--answers 100] [--rounds 1] [TASK...]
python benchmarks/review.py audit [--draws 5] [--repeats 20] [--queue audit-facts] [--variant rare] [TASK...]
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from cases import Case, make_case
from quality import figures_of

from bootstrap.core.settings.task import Task
from bootstrap.corpus.loading import stream_candidates
from bootstrap.corpus.rows import turned
from bootstrap.models.features import Featurizer
from bootstrap.runs.exporting import exported_rows
from bootstrap.runs.facts import ranked_facts
from bootstrap.runs.fitting import fit, fit_and_store
from bootstrap.runs.preparing import Given, prepare
from bootstrap.runs.review.queues import Queues
from bootstrap.runs.review.units import pair_of
from bootstrap.store.store import Store
from bootstrap.store.stored_run import StoredRun

SEMEVAL = ("cause-effect", "component-whole", "content-container", "message-topic", "product-producer")
STOPS = (25, 50, 100, 200)
"""The numbers of answers at which an audit is read."""


def task_of(case: Case) -> Task:
    return Task.model_validate(case.settings | {"engine": {"workers": 1}, "gold": {"holdout_fraction": 0}})


def run_on(case: Case, store: Store) -> StoredRun:
    return fit_and_store(prepare(task_of(case), store, Given(case.train, case.seeds or None)), store)


def improve(case: Case, number: int, store: Store, answers: int, rounds: int) -> dict[str, float]:
    """Test F1 with no gold, with random answers, and with Improve's, with a run after each round."""
    task, run = task_of(case), run_on(case, store)
    test = Featurizer(task).transform(
        [x for chunk in stream_candidates(task, None, case.test) for x in chunk]
    )
    sample = random.Random(number).sample(case.train, answers)
    gold = [{"id": row["id"], "label": case.truth[row["id"]]} for row in sample]
    models = {
        "no gold": run.model,
        "random": fit(prepare(task, given=Given(case.train, case.seeds or None, gold))).model,
    }
    for _ in range(rounds):
        queues = Queues(store, run)
        asked = queues.standing("improve", answers // rounds).questions
        queues.answer("improve", {question.id: case.truth[question.id] for question in asked})
        run = run_on(case, store)
    return {
        name: figures_of(model, test, case)["f1"] for name, model in (models | {"Improve": run.model}).items()
    }


def truth_of_rows(case: Case, run: StoredRun) -> tuple[dict[str, str], dict[str, float]]:
    """The reviewer's answer for each id, and the figures that the audit should find."""
    pairs = [(row["label"], case.truth[row["id"]]) for row in exported_rows(run)]
    pooled = [set(run.classes.names) - {"none"}] if "none" in run.classes.names else None
    figures = defaultdict(list)
    for wanted in pooled or [{name} for name in run.classes.names]:
        figures["precision"].append(mean([said == true for said, true in pairs if said in wanted] or [0]))
        figures["recall"].append(mean(said == true for said, true in pairs if true in wanted))
    return case.truth, {name: mean(values) for name, values in figures.items()}


def truth_of_facts(case: Case, run: StoredRun) -> tuple[dict[str, str], dict[str, float]]:
    """A pair is true where any of its mentions is. The figures are those of the new facts."""
    stated, by_id = {}, {x.id: x for x in run.candidates}
    for x in run.candidates:
        if (label := case.truth[x.id]) != "none":
            stated[pair_of(x)], stated[pair_of(x)[::-1]] = label, turned(label)
    answers = {x.id: stated.get(pair_of(x), "none") for x in run.candidates}
    said = {row["id"]: row["label"] for row in exported_rows(run)}
    best = [fact["evidence"][0]["id"] for fact in ranked_facts(run) if fact["new"]]
    right = [by_id[name] for name in best if said[name] == answers[name]]
    known = {frozenset(pair[:2]) for pair in run.known_pairs}
    true = {frozenset(pair) for pair in stated} - known
    return answers, {"precision": len(right) / len(best), "recall": len(right) / len(true)}


def audit(
    case: Case, store: Store, queue: str, repeats: int
) -> Iterator[tuple[str, int, bool, float, float]]:
    """For each figure and stop: whether its interval holds the truth, its width, and the figure's error."""
    run = run_on(case, store)
    answers, true = (truth_of_rows if queue == "audit" else truth_of_facts)(case, run)
    for repeat in range(repeats):
        # A name of its own keeps each repeat's answers apart, and the seed gives it another sample.
        run.task = run.task.model_copy(update={"name": f"repeat {repeat}", "random_seed": repeat})
        queues, done = Queues(store, run), 0
        asked = queues.standing(queue, STOPS[-1]).questions
        for stop in STOPS:
            queues.answer(queue, {question.id: answers[question.id] for question in asked[done:stop]})
            measured, done = queues.standing(queue, 0).audit, stop
            for name, value in true.items():
                if (figure := getattr(measured, name)).interval:
                    low, high = figure.interval
                    yield name, stop, low <= value <= high, high - low, figure.value - value


def cases_of(args: argparse.Namespace, name: str) -> Iterator[tuple[Case, int, Store]]:
    for number in range(args.draws):
        with TemporaryDirectory() as folder:
            yield make_case(name, args.variant, number), number, Store(Path(folder, "store.db"))


def show_improve(args: argparse.Namespace) -> None:
    def show(title: str, results: list[dict[str, float]]) -> None:
        cells = (f"{name} {mean(result[name] for result in results):.3f}" for name in results[0])
        print(f"{title:20}", *cells, sep="   ", flush=True)

    everything = []
    for name in args.tasks:
        show(name, results := [improve(*drawn, args.answers, args.rounds) for drawn in cases_of(args, name)])
        everything += results
    show("mean F1", everything)


def show_audit(args: argparse.Namespace) -> None:
    results = defaultdict(list)
    for name in args.tasks:
        for case, _, store in cases_of(args, name):
            for figure, stop, *outcome in audit(case, store, args.queue, args.repeats):
                results[figure, stop].append(outcome)
    print(f"{'':10}{'answers':>8}{'audits':>8}{'covered':>9}{'width':>8}{'bias':>8}")
    for (figure, stop), outcomes in sorted(results.items()):
        covered, width, bias = map(mean, zip(*outcomes, strict=True))
        print(f"{figure:10}{stop:8}{len(outcomes):8}{covered:9.1%}{width:8.3f}{bias:+8.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["improve", "audit"])
    parser.add_argument("tasks", nargs="*", default=SEMEVAL)
    parser.add_argument("--variant", default="plain")
    parser.add_argument("--queue", default="audit", choices=["audit", "audit-facts"])
    for option, default in {"draws": 5, "answers": 100, "rounds": 1, "repeats": 20}.items():
        parser.add_argument(f"--{option}", type=int, default=default)
    args = parser.parse_intermixed_args()
    (show_improve if args.part == "improve" else show_audit)(args)


if __name__ == "__main__":
    main()
