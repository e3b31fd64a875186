"""Settings for reports."""

from pydantic import Field

from bootstrap.core.settings.section import Section


class ReportSettings(Section):
    gates: list[str] = Field(default_factory=list)
    """Conditions such as `f1>=0.7` that a run must meet to become the current one."""
