"""Chooses the finder and the mentions' types where the task leaves them open.

The choices are written into the task's settings, so that ``predict`` repeats them without the seeds.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from bootstrap.core.candidate import Candidate
from bootstrap.core.dataset import SeedMatches
from bootstrap.core.nlp import is_blank
from bootstrap.core.settings.task import Task
from bootstrap.corpus.finding.trained import can_assign
from bootstrap.corpus.rows import Document

INNER_WORD = re.compile(r"(?<=[\w,] )[^\W\d_]+")
SAMPLE_CHARS = 5_000_000
FEW_NAMES = 2000
"""Up to this many of the seeds' names are mentions wherever they stand. A knowledge base's are too noisy."""
BETTER = (
    'For better mentions, set nlp.pipeline = "en_core_web_sm" (`python -m spacy download en_core_web_sm`), '
    "or list them in candidates.terms."
)
DESCRIPTIONS = {
    "names": f"'names', a plain finder of capitalised words. {BETTER}",
    "phrases": f"'phrases', a plain finder of content words. {BETTER}",
}


def with_candidates(task: Task, **settings: Any) -> Task:
    return task.model_copy(update={"candidates": task.candidates.model_copy(update=settings)})


def choose_finders(task: Task, proper: bool, seed_names: Collection[str] = ()) -> Task:
    """``proper`` says whether the mentions are proper names rather than common nouns."""
    settings, pipeline = task.candidates, task.nlp.pipeline
    if settings.finders:
        return task
    if listed := [name for name in ("terms", "patterns") if getattr(settings, name)]:
        return with_candidates(task, finders=listed)
    typed = bool(settings.head_types or settings.tail_types)
    if not is_blank(pipeline) and (proper or typed) and can_assign(pipeline, "doc.ents"):
        return with_candidates(task, finders=["entities"])
    grammar = not is_blank(pipeline) and can_assign(pipeline, "token.dep")
    finder = "names" if proper else "noun_chunks" if grammar else "phrases"
    extra = {*settings.extra_terms, *(seed_names if len(seed_names) <= FEW_NAMES else ())}
    return with_candidates(task, finders=[finder], extra_terms=sorted(extra))


def are_proper_names(documents: Sequence[Document], seed_names: Collection[str]) -> bool:
    """Judged by how the corpus writes the seeds' words inside a sentence, however the seeds were typed."""
    counts: Counter[str] = Counter()
    size = 0
    for document in sorted(documents, key=lambda document: document.id):
        counts.update(INNER_WORD.findall(document.text))
        if (size := size + len(document.text)) > SAMPLE_CHARS:
            break
    lean: Counter[str] = Counter()
    for word, count in counts.items():
        lean[word.casefold()] += count if word[0].isupper() else -count
    if seen := {name.rpartition(" ")[2] for name in seed_names} & lean.keys():
        return sum(lean[word] > 0 for word in seen) > len(seen) / 2
    return sum(count for word, count in counts.items() if word[0].isupper()) > 0.08 * counts.total()


def finder_note(task: Task) -> str:
    finders = task.candidates.finders
    if len(finders) == 1 and finders[0] in DESCRIPTIONS:
        return f"Mentions were found by {DESCRIPTIONS[finders[0]]}"
    return f"Mentions were found by {', '.join(map(repr, finders))}."


def choose_types(task: Task, candidates: Sequence[Candidate], seeds: SeedMatches) -> Task:
    """The types that the seeds' mentions mostly have, if each relation has three matched seeds."""
    if task.candidates.head_types or task.candidates.tail_types:
        return task
    classes = task.classes
    seen: dict[tuple[int, int], set[tuple[int, str | None]]] = defaultdict(set)
    for row, label, seed in zip(
        seeds.rows.tolist(), seeds.labels.tolist(), seeds.seeds.tolist(), strict=True
    ):
        x, direction = candidates[row], int(classes.direction_of[label])
        for way in [direction] if direction else [1, -1]:
            for side, mention in enumerate((x.e1, x.e2)[::way]):
                seen[classes.group_of[label], side].add((seed, mention and mention.type))
    chosen: tuple[set[str], set[str]] = set(), set()
    for group in range(1, len(classes.groups)):
        for side, kinds in enumerate(chosen):
            counts = Counter(kind for _, kind in seen[group, side])
            if None in counts or len({seed for seed, _ in seen[group, side]}) < 3:
                return task
            enough = min(0.15 * counts.total(), max(counts.values()))
            kinds.update(str(kind) for kind, count in counts.items() if count >= enough)
    return with_candidates(task, head_types=sorted(chosen[0]), tail_types=sorted(chosen[1]))
