import random
from dataclasses import replace

import numpy as np
import pytest
from support.tasks import (
    BACKWARD,
    CAUSES,
    EFFECTS,
    FORWARD,
    THINGS,
    WORDS,
    pair_row,
    relation_rows,
    seed_pairs,
    text_rows,
)

import bootstrap
from bootstrap.core.iteration import LoopState
from bootstrap.core.settings.task import Task
from bootstrap.core.task_file import load_task
from bootstrap.labeling.builtin.lookups import AcceptedPairs
from bootstrap.labeling.builtin.patterns import LearnedPatterns
from bootstrap.loop.evidence import read_votes
from bootstrap.loop.stopping import does_harm
from bootstrap.loop.training import Copies, make_training
from bootstrap.models.final import FinalModel
from bootstrap.models.kinds.relation import RelationLearner
from bootstrap.models.kinds.text import TextLearner
from bootstrap.runs.fitting import fit
from bootstrap.runs.preparing import Given, prepare

ROWS, TRUTH = relation_rows()
SEEDS = seed_pairs(ROWS, TRUTH, 20)


def prepared(rows=ROWS, seeds=SEEDS, gold=None, functions=(), **settings):
    usual = {"name": "t", "kind": "relation", "labels": ["causes"], "features": {"encoder": "none"}}
    task = Task.model_validate(usual | {"gold": {"holdout_fraction": 0}} | settings)
    seeds = [dict(zip(("head", "tail", "label"), seed, strict=True)) for seed in seeds]
    gold = gold and [{"id": name, "label": label} for name, label in gold.items()]
    return prepare(task, given=Given(rows, seeds or None, gold, functions))


def by_id(ready, values):
    return dict(zip((x.id for x in ready.dataset.candidates), values, strict=True))


def labels_of(ready, result):
    classes, last = ready.dataset.classes, result.iteration
    return by_id(ready, np.array(classes.names)[classes.decide(last.probabilities, last.cutoff)].tolist())


def promoted(ready, result):
    return {
        name for name, new in by_id(ready, result.iteration.accepted != ready.dataset.given).items() if new
    }


def test_seeds_alone_find_the_relation_its_direction_and_its_patterns():
    result = fit(ready := prepared())
    assert labels_of(ready, result) == TRUTH
    assert promoted(ready, result) and all(TRUTH[name] != "none" for name in promoted(ready, result))
    assert ("e1 triggered e2", FORWARD) in {(p.text, p.label) for p in result.iteration.patterns}
    assert (result.stop.reason, result.iteration.unreliable) == ("settled", None)


def test_several_relations_and_a_symmetric_one_share_a_task():
    names = ["oak", "pond", "barn", "gate", "well", "mill", "shed", "hedge", "elm", "inn"]
    extra = [pair_row(f"n{a}{b}", a, "stood next to", b) for a in names for b in names if a < b]
    seeds = [[row["text"][slice(*row[side])] for side in ("e2", "e1")] + ["near"] for row in extra[::3]]
    ready = prepared(ROWS + extra, SEEDS + seeds, labels=["causes", "near"], symmetric=["near"])
    assert labels_of(ready, fit(ready)) == TRUTH | {row["id"]: "near" for row in extra}


def test_a_promoted_row_does_not_raise_its_own_score():
    ready = prepared(
        [
            *ROWS,
            pair_row("odd", "storm", "zigzagged into", "lamp"),
            pair_row("too", "fog", "zigzagged into", "coat"),
        ]
    )
    training = make_training(
        ready.task, ready.dataset, ready.features, copies := Copies.of(ready.dataset), linked=True
    )
    learner = RelationLearner(training, ready.task.loop)
    evidence = read_votes(copies.merge(ready.cast.votes), np.zeros(0), training, learner, None).evidence
    first = learner.fit(evidence, None, 0)
    odd, other = (by_id(ready, copies.place)[name] for name in ("odd", "too"))
    believed = first.state.probabilities.copy()
    believed[odd] = 1
    before = learner.fit(evidence, first, 1).state.holds.mean(2)
    after = learner.fit(
        evidence, replace(first, state=first.state._replace(probabilities=believed)), 1
    ).state.holds.mean(2)
    assert after[other] - before[other] > 0.02, "the promotion is evidence for the row that resembles it"
    assert after[odd] - before[odd] < 0.002


def test_a_text_row_is_scored_without_its_own_label():
    rows, truth = text_rows()
    rows.append({"id": "odd", "text": "prize lunch"})
    scores = []
    for label in "ham", "spam":
        ready = prepared(
            rows, [], truth | {"odd": label}, kind="text", labels=["ham", "spam"], loop={"iterations": 0}
        )
        scores.append(by_id(ready, fit(ready).iteration.model_scores.raw[:, 1])["odd"])
    assert scores[1] == pytest.approx(scores[0], abs=0.05)


def state_with(ready, accepted):
    names = ready.dataset.classes.names
    column = [names.index(accepted[x.id]) if x.id in accepted else -1 for x in ready.dataset.candidates]
    return LoopState(1, ready.dataset, np.array(column), None, 0, ready.features.words)


def test_an_accepted_pair_votes_for_its_other_mentions_but_not_for_itself_or_a_copy():
    rows = [
        pair_row("a", "ice", "led to", "falls"),
        pair_row("copy", "Ice", "led to", "falls"),
        pair_row("b", "falls", "after", "ice"),
    ]
    ready = prepared([*ROWS, *rows])
    votes = by_id(ready, AcceptedPairs().revote(state_with(ready, {"a": FORWARD, "copy": FORWARD})).votes)
    assert (votes["a"], votes["copy"], votes["b"]) == (-1, -1, ready.dataset.classes.names.index(BACKWARD))


def test_a_pattern_needs_two_accepted_rows_other_than_the_one_it_votes_on():
    rows = [pair_row(f"p{at}", CAUSES[at], "brought on", THINGS[at]) for at in range(3)]
    ready = prepared([*ROWS, *rows])
    revote = LearnedPatterns().revote(state_with(ready, {"p0": FORWARD, "p1": FORWARD}))
    assert {by_id(ready, revote.votes)[name] for name in ("p0", "p1")} == {-1}
    rows += [pair_row(f"p{at}", CAUSES[at], "brought on", THINGS[at]) for at in range(3, 9)]
    ready = prepared([*ROWS, *rows])
    revote = LearnedPatterns().revote(state_with(ready, {f"p{at}": FORWARD for at in range(8)}))
    assert by_id(ready, revote.votes)["p8"] == 1
    assert [pattern[1:] for pattern in revote.patterns] == [(FORWARD, 8, 9)]


def test_fifty_copies_of_a_sentence_count_once():
    copies = [ROWS[0] | {"id": f"z{number}"} for number in range(49)]
    once, often = prepared(), prepared(ROWS + copies)
    expected, found = (by_id(ready, fit(ready).iteration.probabilities.tolist()) for ready in (once, often))
    assert found == expected | {row["id"]: expected["r0"] for row in copies}


def test_seeds_with_nothing_in_common_promote_nothing_and_the_run_says_why():
    draw = random.Random(0)
    words = [f"w{number}" for number in range(60)]
    rows = [pair_row(f"r{at}", f"a{at}", " ".join(draw.sample(words, 3)), f"b{at}") for at in range(400)]
    result = fit(
        ready := prepared(
            rows,
            [
                [f"a{at}", f"b{at}", "causes"] if at % 2 else [f"b{at}", f"a{at}", "causes"]
                for at in range(10)
            ],
        )
    )
    assert not promoted(ready, result)
    assert "too little in common" in result.iteration.unreliable
    assert result.iteration.positive_share < 0.05


def test_a_relation_that_seems_to_be_in_most_rows_is_marked_until_its_share_is_stated():
    true, false = ([row for row in ROWS if (TRUTH[row["id"]] != "none") == side] for side in (True, False))
    rows = true + false[: len(true) // 8]
    assert "Most rows score like the seeds of causes" in fit(prepared(rows)).iteration.unreliable
    assert fit(prepared(rows, class_balance={"causes": 0.9})).iteration.unreliable is None


def test_a_few_seeds_mark_the_probabilities_until_the_share_is_stated():
    assert "how rare causes is" in fit(prepared(seeds=SEEDS[:9])).iteration.unreliable
    assert fit(prepared(seeds=SEEDS[:9], class_balance={"causes": 0.2})).iteration.unreliable is None


def test_a_negative_seed_or_gold_row_is_never_promoted_and_the_conflict_is_reported():
    rows = [*ROWS, pair_row("denied", "wish", "led to", "rain"), pair_row("gold", "fog", "led to", "fever")]
    rows.append(rows[-1] | {"id": "copy of gold"})
    rule = bootstrap.regex("led", "led to", FORWARD)
    ready = prepared(rows, [*SEEDS, ["wish", "rain", "none"]], {"gold": "none"}, [rule])
    last = fit(ready).iteration
    accepted = by_id(ready, last.accepted)
    assert (accepted["denied"], accepted["gold"], accepted["copy of gold"]) == (0, 0, -1)
    assert "denied" in [ready.dataset.candidates[row].id for row in last.conflicts]


def test_a_function_earns_its_weight():
    good = bootstrap.regex("good", "led to|triggered", FORWARD)
    noise = bootstrap.regex("noise", "Monday", FORWARD)
    ready = prepared(functions=[good, noise])
    weights = (result := fit(ready)).iteration.function_weights
    assert weights["good"] > 1 and weights["noise"] == 0
    assert labels_of(ready, result) == TRUTH


def test_votes_alone_carry_a_relation_task():
    rules = [bootstrap.regex("led", "led to|triggered", FORWARD), bootstrap.regex("from", " from ", BACKWARD)]
    ready = prepared(seeds=[], functions=rules)
    assert labels_of(ready, fit(ready)) == TRUTH


def test_a_class_that_nothing_votes_for_takes_the_rows_without_votes():
    rows, truth = text_rows()
    rule = bootstrap.keywords("spam", ["prize", "winner", "cash", "offer"], "spam")
    ready = prepared(rows, [], None, [rule], kind="text", labels=["ham", "spam"])
    said = labels_of(ready, result := fit(ready))
    assert "Nothing votes for ham" in result.iteration.unreliable
    assert {truth[name] for name in promoted(ready, result)} == {"spam"}
    assert np.mean([said[name] == label for name, label in truth.items()]) > 0.9


def test_rows_that_fall_below_the_threshold_are_demoted():
    seen = []
    for threshold in 0.6, 0.8, 0.9:
        fit(ready := prepared(loop={"threshold": threshold}), lambda iteration, _: seen.append(iteration))
        accepted = set(np.flatnonzero(ready.dataset.given >= 0))
        for iteration in seen:
            accepted = accepted - set(iteration.demotions) | {p.row for p in iteration.promotions}
            sure = iteration.probabilities[:, 1:].sum(1) >= threshold
            assert accepted == set(np.flatnonzero(sure | (ready.dataset.given >= 0)))
        seen.clear()


def test_harm_is_a_fall_beyond_chance():
    best = np.zeros(20)
    assert does_harm(best - 0.3, best)
    assert not does_harm(best + np.tile([-1.2, 1], 10), best)
    assert not does_harm(best - 0.01, best)


def test_a_harmful_step_is_halved_and_then_dropped(monkeypatch):
    steps, real = [], TextLearner.fit

    def worsening(self, evidence, previous, step):
        steps.append(step)
        result = real(self, evidence, previous, step)
        return replace(result, merit=result.merit - (len(steps) not in (1, 3)))

    monkeypatch.setattr(TextLearner, "fit", worsening)
    rows, truth = text_rows()
    gold = dict(list(truth.items())[:40])
    result = fit(prepared(rows, [], gold, kind="text", labels=["ham", "spam"], loop={"tolerance": 0}))
    assert steps == [0, 1, 0.5, 0.5]
    assert (result.stop.reason, result.iteration.number, len(result.summaries)) == ("harm", 1, 2)


def test_plentiful_gold_keeps_a_part_from_the_classifier():
    rows, truth = relation_rows(2500)
    ready = prepared(rows, [], truth)
    training = make_training(ready.task, ready.dataset, ready.features, Copies.of(ready.dataset), linked=True)
    assert len(training.calibration_rows) == round(0.1 * len(training))
    assert not training.seen(training.calibration_rows).any()


@pytest.mark.parametrize(
    ("rows", "seeds"),
    [
        (ROWS[:1], SEEDS[:1]),
        (
            [pair_row(f"r{at}", CAUSES[at], "", EFFECTS[at]) for at in range(3)],
            [[CAUSES[0], EFFECTS[0], "causes"]],
        ),
        (ROWS, [[*SEEDS[0][:2], "none"]]),
    ],
)
@pytest.mark.parametrize("encoder", ["none", "google-bert/bert-base-uncased"])
def test_a_task_with_next_to_nothing_gives_probabilities_and_a_warning(rows, seeds, encoder):
    result = fit(ready := prepared(rows[:30], seeds, features={"encoder": encoder}))
    np.testing.assert_allclose(result.iteration.probabilities.sum(1), 1, atol=1e-5)
    assert result.iteration.unreliable and not promoted(ready, result)


@pytest.mark.parametrize("starter", ["causality", "support"])
def test_a_stored_model_scores_as_the_fitted_one_with_the_default_encoder(starter):
    result = fit(ready := prepare(load_task(starter, {})))
    stored = FinalModel.from_bytes(result.model.to_bytes())
    whole = stored.score(ready.features).probabilities
    np.testing.assert_array_equal(whole, result.model.score(ready.features).probabilities)
    np.testing.assert_allclose(
        stored.score(ready.features.take(np.array([7]))).probabilities[0], whole[7], atol=1e-9
    )
    assert result.summaries[-1].f1 > 0.75


def test_balanced_gold_does_not_make_a_rare_class_common():
    rows, truth = text_rows(2000)
    rows = [row for at, row in enumerate(rows) if truth[row["id"]] == "ham" or at < 200]
    rules = [bootstrap.keywords(label, words[:2], label) for label, words in WORDS.items()]
    gold = {row["id"]: truth[row["id"]] for row in rows[:120]}
    last = fit(prepared(rows, [], gold, rules, kind="text", labels=["ham", "spam"])).iteration
    assert last.label_probabilities[:, 1].mean() == pytest.approx(100 / 1100, abs=0.04)


def test_gold_of_true_rows_alone_does_not_make_every_row_true(tmp_path):
    rng, words = random.Random(0), [f"word{n}" for n in range(200)]
    corpus, truth = [], {str(n): "none" if n % 5 else FORWARD for n in range(400)}
    for name, label in truth.items():
        verb = f"{'cause' if label == FORWARD else 'other'}{rng.randrange(8 if label == FORWARD else 100)}"
        corpus.append(pair_row(name, rng.choice(words), f"{verb} {rng.choice(words)}", rng.choice(words)))
    gold = dict([item for item in truth.items() if item[1] != "none"][:40])
    run = bootstrap.run(
        corpus=corpus,
        labels=["causes"],
        gold=[{"id": name, "label": label} for name, label in gold.items()],
        settings={"features.encoder": "none", "gold.holdout_fraction": 0},
        db=tmp_path / "store.db",
        quiet=True,
    )
    rows = run.labels()
    assert (rows.label == rows.id.map(truth)).mean() > 0.85


def test_balanced_gold_does_not_make_a_relation_common():
    rows, truth = relation_rows(1000)
    sides = ([name for name, label in truth.items() if (label == "none") == side] for side in (True, False))
    for gold, is_sample in [
        ([name for side in sides for name in side[:50]], False),
        (list(truth)[:100], True),
    ]:
        ready = prepared(rows, [], {name: truth[name] for name in gold})
        training = make_training(
            ready.task, ready.dataset, ready.features, Copies.of(ready.dataset), linked=True
        )
        assert len(RelationLearner(training, ready.task.loop).training.calibration_rows) == 100 * is_sample
