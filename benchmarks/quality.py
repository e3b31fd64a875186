"""F1 and calibration on new draws and harder variants of the public tasks.

python benchmarks/quality.py [--group tuning|untuned] [--kind KIND] [--draws 5] [--by-task] [VARIANT...]
"""

import argparse
from statistics import mean

from cases import VARIANTS, Case, make_case, task_names
from score_tasks import score, summarise

from bootstrap.core.settings.task import Task
from bootstrap.corpus.loading import stream_candidates
from bootstrap.loop.iterate import run_loop
from bootstrap.models.features import Features, Featurizer
from bootstrap.models.final import FinalModel
from bootstrap.runs.preparing import Given, prepare


def figures_of(model: FinalModel, features: Features, case: Case) -> dict:
    probabilities, names = model.score(features).probabilities, model.classes.names
    said = model.classes.decide(probabilities, model.cutoff)
    rows = [
        {"id": row["id"], "label": names[label], "probabilities": dict(zip(names, p, strict=True))}
        for row, label, p in zip(case.test, said, probabilities.tolist(), strict=True)
    ]
    sure = [
        name == case.truth[row["id"]]
        for row in rows
        for name, p in row["probabilities"].items()
        if name != "none" and p >= 0.8
    ]
    return score(rows, case.answers) | {"right_at_80": sum(sure), "n_at_80": len(sure)}


def measure(case: Case) -> dict:
    task = Task.model_validate(case.settings | {"engine": {"workers": 1}})
    ready = prepare(task, given=Given(case.train, case.seeds or None, case.gold or None))
    test = Featurizer(task).transform(
        [x for chunk in stream_candidates(task, None, case.test) for x in chunk]
    )
    models: list[FinalModel] = []
    outcome = run_loop(
        task,
        ready.dataset,
        ready.features,
        ready.cast.votes,
        ready.cast.revoters,
        ready.plugins.label_model(task.label_model),
        lambda _, model: models.append(model),
    )
    figures, marked = figures_of(outcome.model, test, case), outcome.iteration.unreliable is not None
    return figures | {
        "f1_at_0": figures_of(models[0], test, case)["f1"],
        "iterations": outcome.iteration.number,
        "marked": marked,
        "misleading": not marked and figures["right_at_80"] < 0.7 * figures["n_at_80"],
    }


COLUMNS = (
    "f1_at_0",
    "f1",
    "precision",
    "recall",
    "ece",
    "p_at_90",
    "n_at_90",
    "iterations",
    "marked",
    "misleading",
)


def show(title: str, results: list[dict]) -> None:
    summary = summarise(results)
    cells = ("-" if summary[key] is None else f"{summary[key]:.3f}".removesuffix(".000") for key in COLUMNS)
    print(f"{title:34}", *(f"{cell:>10}" for cell in cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("variants", nargs="*")
    parser.add_argument("--group", default="tuning")
    parser.add_argument("--kind", action="append")
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--by-task", action="store_true")
    args = parser.parse_args()
    print(" " * 34, *(f"{column:>10}" for column in COLUMNS))
    for kind in args.kind or VARIANTS:
        for variant in filter(VARIANTS[kind].__contains__, args.variants or VARIANTS[kind]):
            by_task = {}
            for name in task_names(args.group, kind):
                cases = filter(None, (make_case(name, variant, number) for number in range(args.draws)))
                if results := list(map(measure, cases)):
                    by_task[name] = results
                    if args.by_task:
                        show(f"  {name}", results)
            if by_task:
                show(f"{kind} {variant}", [result for results in by_task.values() for result in results])
                gains = {
                    name: mean(r["f1"] - r["f1_at_0"] for r in results) for name, results in by_task.items()
                }
                print(f"  least gain from the loop: {min(gains.values()):+.3f} ({min(gains, key=gains.get)})")


if __name__ == "__main__":
    main()
