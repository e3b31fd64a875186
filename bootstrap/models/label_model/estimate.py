"""Estimates the label model from votes alone.

A *voice* is one function voting for one class. Its *skill* is the share of its votes that know the class;
the others fall on rows at random. Agreement says little about skill, since functions are often written to
look for the same thing. A conflict always means an error, so the first estimate rests on conflicts.
"""

import numpy as np
from scipy import sparse

from bootstrap.core.arrays import Floats
from bootstrap.models.label_model.additive import VoteWeights
from bootstrap.models.label_model.table import Patterns
from bootstrap.models.logistic import softmax

SKILL, MOST_SKILL = 0.85, 0.95
"""What is assumed of a narrow voice, and the most that votes can show."""
SKILL_EVIDENCE = 10
"""How many expected conflicts weigh as much as that assumption."""
PAIR_EVIDENCE = 30
"""The most that one pair of voices counts for: the two may be related in ways that the model lacks."""
SILENCE = 0.75
"""How much an abstention counts, beside a vote."""
ROUNDS, TRUST, TRUST_ROWS = 6, 0.8, 50
"""Rounds of EM, the most that they may replace of the first estimate, and the rows that earn half of it."""
TINY = 1e-9


def estimate(patterns: Patterns, n_classes: int, class_balance: Floats | None) -> VoteWeights:
    """Naive Bayes over discounted votes, by a few rounds of EM that stay close to a first estimate."""
    x, n_rows, k = patterns.indicators, patterns.counts.sum(), n_classes
    by_voice, row_shares = x.T, (patterns.counts / n_rows)[:, None]
    rates = (by_voice @ patterns.counts).reshape(-1, k) / n_rows
    say, skill = _voices(patterns, rates)
    first_shares = _class_shares(patterns, rates, say, skill) if class_balance is None else class_balance
    # Where a class gets no votes, silence is all that points to it.
    silence = SILENCE if rates.any(0).all() else 1.0
    quiet_say = silence * (say * rates).sum(1) / (rates.sum(1) + TINY)

    outcomes = np.column_stack([rates, (1 - rates.sum(1)).clip(0)]) + TINY
    trust = (TRUST * outcomes / (outcomes + TRUST_ROWS / n_rows))[:, :, None]
    fit = _weigh(_joint(skill, outcomes, first_shares), first_shares, say, quiet_say)
    for _ in range(ROUNDS):
        mass = softmax(fit.scores(x)) * row_shares
        heard, total = (by_voice @ mass).reshape(-1, k, k), mass.sum(0)
        seen = np.concatenate([heard, (total - heard.sum(1)).clip(0)[:, None]], axis=1)
        shares = TRUST * total + (1 - TRUST) * first_shares if class_balance is None else class_balance
        fit = _weigh(trust * seen + (1 - trust) * _joint(skill, outcomes, shares), shares, say, quiet_say)
    return fit


def _voices(patterns: Patterns, rates: Floats) -> tuple[Floats, Floats]:
    """Each voice's say and skill, as functions x classes."""
    say, skill = np.ones(rates.size), SKILL * np.sqrt((1 - rates.ravel()).clip(TINY))
    heard = np.flatnonzero(rates)
    function, label = np.divmod(heard, rates.shape[1])
    x, n_rows = patterns.indicators[:, heard], patterns.counts.sum()
    repeated = sparse.csr_array((patterns.counts.repeat(np.diff(x.indptr)), x.indices, x.indptr), x.shape)
    together = (x.T @ repeated).toarray()
    by_chance = np.outer(together.diagonal(), together.diagonal()) / n_rows
    allies = label[:, None] == label

    say[heard] = _say(together, by_chance, allies)
    rivals = ~allies & (function[:, None] != function)
    counted = rivals * say[heard] / (1 + by_chance / PAIR_EVIDENCE)
    skill[heard] = _skill(together * counted, by_chance * counted, skill[heard])
    return say.reshape(rates.shape), skill.reshape(rates.shape)


def _say(together: Floats, by_chance: Floats, allies: np.ndarray) -> Floats:
    """Voices that repeat each other share one voice's say, so a copy changes nothing."""
    sizes = together.diagonal()
    is_copy = allies & (together == sizes) & (together == sizes[:, None])
    spread = np.sqrt((sizes - by_chance.diagonal()).clip(TINY))
    correlation = ((together - by_chance) / np.outer(spread, spread)).clip(0, 1)
    likeness, copies = np.maximum(allies * correlation**2, is_copy), is_copy.sum(1)
    return np.asarray(1 / (copies * (likeness @ (1 / copies))))


def _skill(conflicts: Floats, by_chance: Floats, assumed: Floats) -> Floats:
    """Voices of skill a and b conflict 1 - ab times as often as by chance, whatever the class balance."""
    avoided, skill = by_chance - conflicts, assumed
    for _ in range(12):
        best = (avoided @ skill + SKILL_EVIDENCE * assumed) / (by_chance @ skill**2 + SKILL_EVIDENCE)
        skill = (skill + best.clip(assumed / 2, MOST_SKILL)) / 2
    return skill


def _class_shares(patterns: Patterns, rates: Floats, say: Floats, skill: Floats) -> Floats:
    """A first guess at the class balance."""
    k = rates.shape[1]
    tally = patterns.indicators @ ((say * skill)[:, :, None] * np.eye(k)).reshape(-1, k)
    tally /= np.where(tally.any(1), tally.sum(1), 1)[:, None]
    claimed, voices = patterns.counts @ tally / patterns.counts.sum(), (say * (rates > 0)).sum(0)
    if voices.all():
        # How many functions a class has is the author's choice; how many rows each finds is the corpus's.
        shares = claimed / voices
    else:
        # A class that nothing votes for lives in the rows without votes.
        rest = np.where(voices > 0, 0.01, 1.0)
        shares = claimed + max(1 - claimed.sum(), 0.01) * rest / rest.sum()
    # The more classes there are, the fewer functions speak for each, and the less their breadth tells.
    even = 1 - 2 / k
    return np.asarray((1 - even) * shares / shares.sum() + even / k)


def _joint(skill: Floats, outcomes: Floats, shares: Floats) -> Floats:
    """Functions x outcomes x true classes; the last outcome is to abstain.

    Each table has the odds that the skill implies, scaled until it adds up to the outcomes' rates and to the
    class shares. So a voice that claims more rows than its class has cannot be precise.
    """
    k = len(shares)
    joint = np.ones((len(skill), k + 1, k))
    joint[:, range(k), range(k)] += skill / (1 - skill) / shares
    for _ in range(10):
        joint *= shares / np.einsum("foc->fc", joint)[:, None]
        joint *= (outcomes / np.einsum("foc->fo", joint))[:, :, None]
    return joint


def _weigh(joint: Floats, shares: Floats, say: Floats, quiet_say: Floats) -> VoteWeights:
    log_likelihood = np.log(joint / joint.sum(1, keepdims=True))
    quiet = quiet_say[:, None] * log_likelihood[:, -1]
    weights = say[:, :, None] * log_likelihood[:, :-1] - quiet[:, None]
    # A vote may be worthless, but it never favours another class over its own.
    weights = np.minimum(weights - weights.diagonal(0, 1, 2)[:, :, None], 0)
    return VoteWeights(weights, np.log(shares) + quiet.sum(0), shares)
