"""What the classifier sees of a candidate: sparse terms, and vectors pooled from the encoder."""

from bootstrap.models.features.featurizer import Features, Featurizer

__all__ = ["Features", "Featurizer"]
