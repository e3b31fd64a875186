import numpy as np
import pytest
from support.results import SPAM, two_way

from bootstrap.core.candidate import Candidate
from bootstrap.core.votes import Votes
from bootstrap.evaluation.drift import NOTABLE, Sample, drift_figures, shifts
from bootstrap.evaluation.summary import decided


def sample(seed, count, *, spam=0.3, sure=0.45, coverage=0.5, words="w"):
    random = np.random.default_rng(seed)
    texts = (" ".join(f"{words}{n}" for n in row) for row in random.zipf(1.5, (count, 12)))
    chances = 0.5 + np.where(random.random(count) < spam, 1, -1) * random.uniform(
        sure - 0.04, sure + 0.04, count
    )
    votes = Votes.from_columns([("f", np.where(random.random(count) < coverage, 1, -1))], SPAM.labels, count)
    return Sample(
        [Candidate(str(at), text) for at, text in enumerate(texts)],
        decided(SPAM.classes, two_way(chances), None),
        votes,
    )


RUN = sample(0, 1000)


@pytest.mark.parametrize("count", [5, 40, 400])
def test_new_samples_of_the_same_corpus_show_no_drift_whatever_their_size(count):
    assert (
        max(drift_figures(shifts(SPAM.classes, RUN, sample(seed, count)))["drift"] for seed in range(1, 21))
        < NOTABLE
    )


@pytest.mark.parametrize(
    ("change", "kinds"),
    [
        ({"coverage": 0.1}, {"coverage"}),
        ({"sure": 0.1}, {"probability"}),
        ({"words": "v"}, {"vocabulary"}),
        ({"spam": 0.8}, {"class", "probability"}),
    ],
)
def test_each_change_shows_as_its_own_kind_of_shift(change, kinds):
    figures = drift_figures(shifts(SPAM.classes, RUN, sample(1, 300, **change)))
    assert {name for name, value in figures.items() if value > NOTABLE} == {
        "drift",
        *(f"{kind}_shift" for kind in kinds),
    }


def test_coverage_is_undefined_without_functions():
    assert drift_figures(shifts(SPAM.classes, RUN._replace(votes=None), RUN))["coverage_shift"] is None
