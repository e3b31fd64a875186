"""The built-in labeling functions. They come through the same hook as any plugin's."""

from bootstrap.core.protocols import Revoter
from bootstrap.core.settings.task import Task
from bootstrap.hooks import hookimpl
from bootstrap.labeling.builtin.lookups import AcceptedPairs, Echo, SeedWords
from bootstrap.labeling.builtin.patterns import LearnedPatterns

__all__ = ["Echo", "SeedWords", "labeling_functions"]


@hookimpl
def labeling_functions(task: Task) -> list[Revoter]:
    if task.kind == "relation":
        return [AcceptedPairs(), LearnedPatterns()]
    return [*(SeedWords(label) for label in task.labels), LearnedPatterns()]
