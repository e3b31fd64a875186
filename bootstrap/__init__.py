"""Weak supervision: labelled data, a model and quality figures from a few seeds or rules."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bootstrap.core.candidate import Candidate as Candidate
    from bootstrap.core.errors import BootstrapError as BootstrapError
    from bootstrap.core.errors import InputError as InputError
    from bootstrap.core.votes import Votes as Votes

# Each name is imported on first use, so that the command line starts quickly.
_MODULES = {
    "BootstrapError": "core.errors",
    "Candidate": "core.candidate",
    "InputError": "core.errors",
    "LabelModel": "models.label_model",
    "Votes": "core.votes",
    "analyze": "evaluation.analysis",
    "run": "runs.api",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'bootstrap' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"bootstrap.{_MODULES[name]}"), name)
    return value
