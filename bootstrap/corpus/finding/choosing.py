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
PLAIN_FINDERS = {"names": "capitalised words", "phrases": "content words"}
TRAINED = {"en": "en_core_web_sm", "zh": "zh_core_web_sm", "xx": "xx_ent_wiki_sm"}
"""spaCy's small pipelines that are not named ``LANGUAGE_core_news_sm``."""


def with_candidates(task: Task, **settings: Any) -> Task:
    return task.model_copy(update={"candidates": task.candidates.model_copy(update=settings)})


def choose_finders(task: Task, proper: bool, seed_names: Collection[str] = ()) -> Task:
    """``proper`` says whether the mentions are proper names rather than common nouns."""
    settings, pipeline = task.candidates, task.nlp.pipeline
    if settings.finders:
        return task
    lists = {"terms": settings.inline_terms, "patterns": settings.patterns}
    if listed := [name for name, entries in lists.items() if entries]:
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
    finders, pipeline = task.candidates.finders, task.nlp.pipeline
    note = f"Mentions were found by {', '.join(map(repr, finders))}"
    if len(finders) > 1 or finders[0] not in PLAIN_FINDERS:
        return f"{note}."
    language = pipeline.removeprefix("blank:") if is_blank(pipeline) else "en"
    trained = TRAINED.get(language, f"{language}_core_news_sm")
    return (
        f"{note}, a plain finder of {PLAIN_FINDERS[finders[0]]}. For better mentions, set nlp.pipeline = "
        f'"{trained}" (`python -m spacy download {trained}`), or list them in candidates.terms.'
    )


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
