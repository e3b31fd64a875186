import numpy as np
import pytest

import bootstrap
from bootstrap.core.dataset import Dataset, SeedMatches
from bootstrap.core.iteration import LoopState
from bootstrap.hooks.loading import load_plugins
from bootstrap.labeling.voting import cast_votes

TASK = bootstrap.Task(name="t", kind="text", labels=["ham", "spam"])
ALWAYS = bootstrap.regex("always", "", "ham")


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BOOTSTRAP_CACHE", str(tmp_path))


def dataset(texts):
    candidates = [bootstrap.Candidate(f"{at:03}", text) for at, text in enumerate(texts)]
    nothing = np.empty(0, int)
    return Dataset(
        TASK.classes, candidates, SeedMatches(nothing, nothing, nothing, ()), np.full(len(texts), -1)
    )


def revoter(data, *functions):
    return cast_votes(TASK, load_plugins(TASK), data.candidates, functions).revoters[0]


def remembering(key):
    def fit(accepted):
        known = {key(x): label for x, label in accepted}
        return lambda x: known.get(key(x))

    return bootstrap.adaptive_function(fit)


def test_an_adaptive_function_never_sees_the_row_or_its_copies():
    data = dataset([spell(f"text {n}") for n in range(20) for spell in (str, str.upper)])
    state = LoopState(1, data, np.ones(40, int), None, 0)
    assert (revoter(data, remembering(lambda x: x.text.lower())).revote(state).votes == -1).all()


def test_an_adaptive_function_learns_from_the_other_rows():
    data = dataset([f"{word} {n}" for word in ("win", "hello") for n in range(20)])
    accepted = np.array([1] * 15 + [-1] * 25)
    votes = revoter(data, remembering(lambda x: x.text.split()[0])).revote(
        LoopState(1, data, accepted, None, 0)
    )
    assert votes.votes.tolist() == [1] * 20 + [-1] * 20


def test_a_failed_fit_names_the_function():
    data = dataset([f"text {n}" for n in range(9)])
    broken = bootstrap.adaptive_function(lambda accepted: 1 / 0, name="broken")
    with pytest.raises(bootstrap.BootstrapError, match=r"(?s)'broken' failed to fit.*1 / 0"):
        revoter(data, broken).revote(LoopState(1, data, np.ones(9, int), None, 0))


def run_costly(others=(ALWAYS,), fail_at=None):
    """Ten rows, of which those with lower numbers are more uncertain, and a copy of the first."""
    data, asked = dataset([*map(str, range(10)), "0"]), []

    @bootstrap.costly_function(budget=4, version="1")
    def oracle(x):
        if x.text == fail_at:
            raise TimeoutError
        asked.append(x.text)
        return None if x.text == "1" else "spam"

    spam = 0.5 + np.array([*range(10), 0]) / 20
    function, accepted = revoter(data, oracle, *others), np.full(11, -1)
    states = [LoopState(n, data, accepted, np.c_[1 - spam, spam] if n else None, 0) for n in range(4)]
    return [np.flatnonzero(function.revote(state).votes >= 0).tolist() for state in states], asked


def test_a_costly_function_is_asked_about_the_most_uncertain_rows_within_its_budget():
    assert run_costly() == ([[], [0, 10], [0, 2, 3, 10], [0, 2, 3, 10]], ["0", "1", "2", "3"])


def test_a_replay_gives_the_same_votes_and_asks_nothing():
    first, _ = run_costly()
    assert run_costly() == (first, [])


def test_answers_given_before_a_failure_are_not_paid_for_again():
    with pytest.raises(bootstrap.BootstrapError):
        run_costly(fail_at="3")
    assert run_costly()[1] == ["3"]


def test_a_costly_function_that_is_the_only_supervision_starts_at_once():
    voted, asked = run_costly(others=())
    assert voted[0]
    assert len(asked) == 4
