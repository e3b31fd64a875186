"""Five labeling functions for cause and effect in English. They need no trained spaCy pipeline."""

import re
from collections.abc import Callable
from functools import partial

from pydantic import BaseModel

import bootstrap
from bootstrap import Candidate
from bootstrap_causality import reading


class Settings(BaseModel):
    relation: str | None = None
    """The task's label for "the head causes the tail". Needed only where that is not plain."""


READINGS: dict[str, Callable[[Candidate], str | None]] = {
    "known_causes": reading.known_pair,
    "causal_verbs": reading.causal_verb,
    "causal_connectives": reading.passive_or_connective,
    "causal_nouns": reading.causal_noun,
}


@bootstrap.hookimpl
def labeling_functions(task: bootstrap.Task, settings: Settings) -> list[object]:
    relation = _relation(task, settings)
    functions = {name: partial(_vote, read, relation) for name, read in READINGS.items()}
    functions["counter_evidence"] = partial(_vote_against, len(task.labels) == 1)
    return [bootstrap.labeling_function(f, name=name) for name, f in functions.items()]


def _vote(read: Callable[[Candidate], str | None], relation: str, x: Candidate) -> str | None:
    direction = read(x)
    return direction and relation + direction


def _vote_against(only_relation: bool, x: Candidate) -> str | None:
    # "none" denies every relation of the task, and "X in Y" may well state another.
    return "none" if reading.denies(x) or (only_relation and reading.merely_adjacent(x)) else None


def _relation(task: bootstrap.Task, settings: Settings) -> str:
    if task.kind != "relation":
        raise bootstrap.InputError('it votes on pairs of mentions, so it needs kind = "relation".')
    if settings.relation is not None:
        found = [label for label in task.labels if label == settings.relation]
    else:
        found = [label for label in task.labels if len(task.labels) == 1 or re.search("(?i)caus", label)]
    if len(found) != 1:
        raise bootstrap.InputError(
            "which label means that the head causes the tail? "
            f"Set plugin.causality.relation to one of: {', '.join(task.labels)}."
        )
    return found[0]
