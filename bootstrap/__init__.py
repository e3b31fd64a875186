"""Weak supervision: labelled data, a model and quality figures from a few seeds or rules."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bootstrap.api import Run as Run
    from bootstrap.api import open_run as open_run
    from bootstrap.api import run as run
    from bootstrap.core.candidate import Candidate as Candidate
    from bootstrap.core.candidate import Mention as Mention
    from bootstrap.core.errors import BootstrapError as BootstrapError
    from bootstrap.core.errors import InputError as InputError
    from bootstrap.core.settings.task import Task as Task
    from bootstrap.core.votes import Votes as Votes
    from bootstrap.evaluation.analysis import analyze as analyze
    from bootstrap.hooks import hookimpl as hookimpl
    from bootstrap.labeling.functions import adaptive_function as adaptive_function
    from bootstrap.labeling.functions import batch_function as batch_function
    from bootstrap.labeling.functions import costly_function as costly_function
    from bootstrap.labeling.functions import labeling_function as labeling_function
    from bootstrap.labeling.lookup import gazetteer as gazetteer
    from bootstrap.labeling.lookup import knowledge_base as knowledge_base
    from bootstrap.labeling.patterns import dependency_pattern as dependency_pattern
    from bootstrap.labeling.patterns import token_pattern as token_pattern
    from bootstrap.labeling.rules import keywords as keywords
    from bootstrap.labeling.rules import regex as regex
    from bootstrap.labeling.voting import apply as apply
    from bootstrap.models.label_model import LabelModel as LabelModel
    from bootstrap.models.label_model import MajorityVote as MajorityVote
    from bootstrap.reports.quality.api import compare as compare
    from bootstrap.reports.quality.api import diagnose as diagnose
    from bootstrap.reports.quality.api import report as report
    from bootstrap.reports.quality.api import sweep as sweep
    from bootstrap.runs.review.api import review as review

# Each name is imported on first use, so that the command line starts quickly.
_MODULES = {
    "BootstrapError": "core.errors",
    "Candidate": "core.candidate",
    "InputError": "core.errors",
    "LabelModel": "models.label_model",
    "MajorityVote": "models.label_model",
    "Mention": "core.candidate",
    "Run": "api",
    "Task": "core.settings.task",
    "Votes": "core.votes",
    "adaptive_function": "labeling.functions",
    "analyze": "evaluation.analysis",
    "apply": "labeling.voting",
    "batch_function": "labeling.functions",
    "compare": "reports.quality.api",
    "costly_function": "labeling.functions",
    "dependency_pattern": "labeling.patterns",
    "diagnose": "reports.quality.api",
    "gazetteer": "labeling.lookup",
    "hookimpl": "hooks",
    "keywords": "labeling.rules",
    "knowledge_base": "labeling.lookup",
    "labeling_function": "labeling.functions",
    "regex": "labeling.rules",
    "open_run": "api",
    "report": "reports.quality.api",
    "review": "runs.review.api",
    "run": "api",
    "sweep": "reports.quality.api",
    "token_pattern": "labeling.patterns",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'bootstrap' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"bootstrap.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
