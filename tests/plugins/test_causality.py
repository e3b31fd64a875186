import pytest

import bootstrap
from bootstrap.hooks.loading import load_plugins
from bootstrap.labeling.gathering import gather
from bootstrap.testing import candidate, check_functions

FIRST, SECOND = "cause(e1,e2)", "cause(e2,e1)"
VERB, PASSIVE, NOUN, AGAINST = "causal_verbs", "causal_connectives", "causal_nouns", "counter_evidence"
CASES = [
    ("The [leak] caused a long [closure].", {VERB: FIRST}),
    ("A [leak] in the roof has often led to mould and [rot].", {VERB: FIRST}),
    ("The [rot] that the [leak] caused was costly.", {VERB: SECOND}),
    ("The [motor] generates a lot of [noise].", {VERB: FIRST}),
    ("The [factory] produces [tyres].", {}),
    ("The [closure] was caused mainly by a [leak].", {PASSIVE: SECOND}),
    ("The [closure] (on Monday) was due to a [leak].", {PASSIVE: SECOND}),
    ("Because of the [leak], the [closure] lasted a week.", {PASSIVE: FIRST}),
    ("A case of [lithium]-induced [tremor].", {PASSIVE: FIRST}),
    ("The [pain] from the [fall] kept her awake.", {PASSIVE: SECOND}),
    ("The [letter] from the [bank] came late.", {}),
    ("[Leaks] are a common cause of [rot].", {NOUN: FIRST}),
    ("The [rot] is a direct result of the [leak].", {NOUN: SECOND}),
    ("The cause of the [rot] was a [leak].", {NOUN: SECOND}),
    ("The [tsunami] came an hour behind the [earthquake].", {"known_causes": SECOND}),
    ("[Earthquakes] and [tsunamis] are rare here.", {AGAINST: "none"}),
    ("The [earthquake] didn’t cause a [tsunami].", {AGAINST: "none"}),
    ("There is no evidence that [phones] cause [rot].", {AGAINST: "none"}),
    ("[Varnish] prevents [rot].", {AGAINST: "none"}),
    ("[Leaks] not only cause [rot] but look bad.", {}),
    ("The [plumber] left, but the leak caused [rot].", {}),
]


def marked(text):
    for tag in ("e1", "e2"):
        text = text.replace("[", f"<{tag}>", 1).replace("]", f"</{tag}>", 1)
    return candidate(text)


def functions(labels=("cause",), kind="relation", **settings):
    task = bootstrap.Task(name="t", kind=kind, labels=list(labels), plugins=["causality"], **settings)
    return gather(load_plugins(task))


def votes(text, **settings):
    return {f.name: vote for f in functions(**settings) if (vote := f(marked(text)))}


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_each_construction_gets_its_vote(text, expected):
    assert votes(text) == expected


def test_the_five_functions_keep_the_contract():
    assert len(functions()) == 5
    check_functions(functions(), [marked(text) for text, _ in CASES], labels=["cause"])


def test_among_several_relations_it_finds_its_own_and_does_not_deny_the_others():
    labels = ["contains", "Cause-Effect"]
    assert votes("[Leaks] cause [rot].", labels=labels) == {VERB: "Cause-Effect(e1,e2)"}
    assert votes("The [wine] in the [bottle].", labels=labels) == {}
    stated = {"labels": ["a", "b"], "plugin": {"causality": {"relation": "b"}}}
    assert votes("[Leaks] cause [rot].", **stated) == {VERB: "b(e1,e2)"}


@pytest.mark.parametrize(("kind", "message"), [("relation", "plugin.causality.relation"), ("text", "kind")])
def test_a_task_that_it_cannot_serve_is_told_why(kind, message):
    with pytest.raises(bootstrap.InputError, match=message):
        functions(["a", "b"], kind)
