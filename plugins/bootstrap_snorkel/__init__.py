"""Runs Snorkel's labeling functions unchanged, and offers its label model."""

from collections.abc import Callable
from importlib.util import find_spec

from pydantic import BaseModel, Field

import bootstrap

# A mere folder called "snorkel" has a spec too, but no origin.
if not getattr(find_spec("snorkel"), "origin", None):
    raise bootstrap.InputError('Snorkel is not installed. Run `pip install "weak-bootstrap[snorkel]"`.')


class Settings(BaseModel):
    votes: dict[int, str] | None = None
    """The label that each integer vote stands for, such as `{ 0 = "none", 1 = "spouse" }`."""
    epochs: int = Field(100, ge=1)
    """How many epochs Snorkel's label model trains for."""


@bootstrap.hookimpl
def adapt_function(function: object, task: bootstrap.Task, settings: Settings) -> object | None:
    # Importing Snorkel takes seconds, so it waits until there is something of Snorkel's.
    if not any(base.__module__ == "snorkel.labeling.lf.core" for base in type(function).__mro__):
        return None
    from bootstrap_snorkel.functions import adapt

    return adapt(function, task, settings.votes)


@bootstrap.hookimpl
def label_models(task: bootstrap.Task, settings: Settings) -> dict[str, Callable[[int], object]]:
    def make(n_classes: int) -> object:
        from bootstrap_snorkel.label_model import SnorkelLabelModel

        return SnorkelLabelModel(n_classes, settings.epochs, task.random_seed)

    return {"snorkel": make}
