"""The hooks that a plugin may implement. An implementation takes only the arguments that it needs."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from pluggy import HookspecMarker

if TYPE_CHECKING:
    from bootstrap.core.protocols import VoteModelFactory
    from bootstrap.core.settings.task import Task

hookspec = HookspecMarker("bootstrap")


@hookspec
def labeling_functions(task: "Task", settings: Any) -> Iterable[object] | None:
    """Return the plugin's functions. Without this hook, those at its top level are collected."""


@hookspec
def adapt_function(function: object, task: "Task", settings: Any) -> object | None:
    """Turn another library's labeling function into one of ours; return None for anything else."""


@hookspec
def label_models(task: "Task", settings: Any) -> "Mapping[str, VoteModelFactory] | None":
    """Return label models, under the names that `label_model` may give."""


@hookspec
def corpus_readers(task: "Task", settings: Any) -> Mapping[str, Any] | None:
    """Return readers, under the names of their formats."""


@hookspec
def candidate_finders(task: "Task", settings: Any) -> Mapping[str, Any] | None:
    """Return ways to find mentions in raw text, under their names."""
