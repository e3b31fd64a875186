"""The whole task file."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from bootstrap.core.settings.fitting import CalibrationSettings, FeatureSettings, LoopSettings
from bootstrap.core.settings.inputs import (
    CandidateSettings,
    CorpusSettings,
    GoldSettings,
    LimitSettings,
    NlpSettings,
    SeedSettings,
)
from bootstrap.core.settings.labeling import FunctionSettings, RuleSettings
from bootstrap.core.settings.report import ReportSettings
from bootstrap.core.settings.section import Section

if TYPE_CHECKING:
    from bootstrap.core.classes import Classes


class EngineSettings(Section):
    workers: int = Field(default=0, ge=0)
    """Local processes to use; 0 chooses from the machine and the size of the work."""
    scheduler: str | None = None
    """The address of a Dask cluster's scheduler."""


class Task(Section):
    name: str
    """Names the task's runs in the store."""
    kind: Literal["relation", "text"]
    """Whether a candidate is two mentions in a sentence, or a whole text."""
    labels: list[str]
    """The relations, or every class of a text task."""
    symmetric: list[str] = Field(default_factory=list)
    """The relations that have no direction."""
    plugins: list[str] = Field(default_factory=list)
    """Installed plugins by name, and local files by path."""
    label_model: str = "default"
    """`default`, `majority`, or one that a plugin provides."""
    class_balance: dict[str, float] = Field(default_factory=dict)
    """The share of candidates that each label has, where it is known."""
    random_seed: int = 0
    """Decides folds, samples and splits."""

    corpus: CorpusSettings = Field(default_factory=CorpusSettings)
    candidates: CandidateSettings = Field(default_factory=CandidateSettings)
    seeds: SeedSettings = Field(default_factory=SeedSettings)
    gold: GoldSettings = Field(default_factory=GoldSettings)
    rules: list[RuleSettings] = Field(default_factory=list)
    functions: FunctionSettings = Field(default_factory=FunctionSettings)
    plugin: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Each plugin's own settings, as `[plugin.NAME]`."""
    features: FeatureSettings = Field(default_factory=FeatureSettings)
    nlp: NlpSettings = Field(default_factory=NlpSettings)
    loop: LoopSettings = Field(default_factory=LoopSettings)
    calibration: CalibrationSettings = Field(default_factory=CalibrationSettings)
    report: ReportSettings = Field(default_factory=ReportSettings)
    limits: LimitSettings = Field(default_factory=LimitSettings)
    engine: EngineSettings = Field(default_factory=EngineSettings)

    folder: Path = Field(default=Path(), exclude=True)
    """Where relative paths start: the task file's folder."""

    @property
    def classes(self) -> "Classes":
        from bootstrap.core.classes import Classes  # NumPy stays off the start-up path

        return Classes(self.kind, tuple(self.labels), tuple(self.symmetric))
