"""Settings for reports."""

from pydantic import Field

from bootstrap.core.settings.section import Section


class ReportSettings(Section):
    gates: list[str] = Field(default_factory=list)
    """Conditions that a report checks. A run must meet those such as `f1>=0.7` to become the current one."""
    slices: list[str] = Field(default_factory=list)
    """Corpus columns by whose values the holdout's metrics are shown."""
    knowledge_base: str | None = None
    """A file of true `head,tail,label` facts to score the extracted ones against. It is never trained on."""
