"""Settings for features, the loop and the calibrator."""

from pydantic import Field, field_validator

from bootstrap.core.settings.section import Section


class FeatureSettings(Section):
    encoder: str = "google-bert/bert-base-uncased"
    """A hub name or folder of a model of type `bert`, or `none` for words alone."""
    layers: int = Field(default=6, ge=1)
    """How many of the encoder's layers run."""
    revision: str | None = None
    """The encoder's revision on the hub. A run stores the one that it used."""

    @field_validator("encoder")
    @classmethod
    def _none_in_any_case(cls, encoder: str) -> str:
        return "none" if encoder.lower() == "none" else encoder


class LoopSettings(Section):
    threshold: float = Field(default=0.8, gt=0.5, le=1)
    """The probability at which a candidate is promoted."""
    iterations: int = Field(default=10, ge=0, le=1000)
    """The most iterations after iteration 0."""
    soft: bool = True
    """Whether rows that are not accepted still count, at their last probability."""
    tolerance: float = Field(default=0.02, ge=0)
    """The loop has settled when the probabilities move less than this."""


class CalibrationSettings(Section):
    fraction: float = Field(default=0.1, gt=0, lt=1)
    """The share of the training gold kept from the classifier for the calibrator, where gold is plentiful."""
    dropout: float = Field(default=0.25, ge=0, lt=1)
    """The share of features masked in each pass that measures a score's spread."""
    dropout_passes: int = Field(default=5, ge=0, le=100)
    """How many such passes there are."""
