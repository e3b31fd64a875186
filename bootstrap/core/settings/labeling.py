"""Settings for labeling functions."""

from typing import Literal

from bootstrap.core.settings.section import Section


class RuleSettings(Section):
    name: str
    label: str


class FunctionSettings(Section):
    on_error: Literal["stop", "skip"] = "stop"
    """Whether a function that raises stops the run, or abstains on that row and is counted."""
