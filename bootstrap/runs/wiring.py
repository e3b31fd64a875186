"""Joins the built-in plugins to a task's own."""

from pathlib import Path

from bootstrap.core.settings.task import Task
from bootstrap.corpus import builtin as corpus_plugin
from bootstrap.hooks.loading import Plugins, load_plugins
from bootstrap.hooks.plugin import BUILT_IN


def plugins_for(task: Task) -> Plugins:
    from bootstrap.labeling import builtin as labeling_plugin
    from bootstrap.models import label_model

    return load_plugins(task, builtins=[corpus_plugin, labeling_plugin, label_model])


def reading_plugins(task: Task, references: list[str]) -> Plugins:
    """Only those that turn files into candidates: all that a stored model needs to label new text."""
    names = {name for reference in references for name in _names(reference)}
    settings = {name: table for name, table in task.plugin.items() if name in names}
    return load_plugins(task.model_copy(update={"plugins": references, "plugin": settings}), [corpus_plugin])


def reads_corpora(plugins: Plugins) -> list[str]:
    """The entries of the task's `plugins` that provide a reader or a candidate finder."""
    names = {
        plugin.name
        for plugin in plugins.loaded
        if plugin.origin != BUILT_IN and {"corpus_readers", "candidate_finders"} & set(plugin.hooks)
    }
    return [reference for reference in plugins.task.plugins if names & _names(reference)]


def _names(reference: str) -> set[str]:
    """An installed plugin goes by its entry, and a local file by its stem."""
    return {reference, Path(reference).stem}
