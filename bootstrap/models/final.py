"""The final model: all that labelling new text needs, without any plugin."""

from dataclasses import dataclass

import numpy as np

from bootstrap.core.arrays import Floats
from bootstrap.core.classes import Classes
from bootstrap.core.iteration import Scores
from bootstrap.models import archive
from bootstrap.models.calibration.rescorer import Rescorer
from bootstrap.models.features import Features
from bootstrap.models.kinds.relation_classifier import RelationClassifier, Scales
from bootstrap.models.kinds.text import TextClassifier
from bootstrap.models.linear import Linear
from bootstrap.models.space.neighbours import Reference
from bootstrap.models.space.projection import Projection
from bootstrap.models.space.space import Points, Space
from bootstrap.models.space.vocabulary import Vocabulary

DESCRIPTIONS = {
    "context": "the wording, as the encoder reads it",
    "mentions": "what the mentions are, as the encoder reads them",
    "roles": "how the two mentions differ",
}


@dataclass(frozen=True)
class FinalModel:
    classes: Classes
    space: Space
    classifier: RelationClassifier | TextClassifier
    rescorer: Rescorer | None
    dropout: float
    dropout_passes: int
    cutoff: float | None

    def score(self, features: Features) -> Scores:
        points = self.space.place(features)
        scores = self.classifier.score(points)
        if self.rescorer is None:
            return scores
        return Scores(scores.raw, self.rescorer(scores.probabilities, self.spread(points)))

    def spread(self, points: Points) -> Floats:
        """How much each row's best score moves when some of the features are masked."""
        if self.dropout_passes < 2:
            return np.zeros(points.n_rows)
        passes = self.classifier.linear.masked(self.dropout, self.dropout_passes)(points)
        return np.asarray(passes[np.arange(len(passes)), passes.mean(2).argmax(1)].std(1))

    def word_weights(self, limit: int) -> list[tuple[str, str, float]]:
        """The terms that count most, as (term, label, weight), largest absolute weight first."""
        found = []
        for vocabulary in self.space.vocabularies:
            if (weights := self.classifier.linear.weights.get(vocabulary.view)) is not None:
                largest = np.argsort(-np.abs(weights), axis=None, kind="stable")[:limit]
                found += [
                    (
                        _readable(vocabulary.names[term]),
                        self.classes.labels[label],
                        float(weights[term, label]),
                    )
                    for term, label in zip(*np.unravel_index(largest, weights.shape), strict=True)
                ]
        return sorted(found, key=lambda item: -abs(item[2]))[:limit]

    def contributions(self, features: Features, row: int, label: int) -> list[tuple[str, float]]:
        """What pushed one row's score towards a class or away from it, largest first."""
        points = self.space.place(features.take(np.array([row])))
        output, sign = self.classifier.output_of(points, label)
        names = {vocabulary.view: vocabulary.names for vocabulary in self.space.vocabularies}
        parts = self.classifier.other_contributions(points, output)
        for view, weights in self.classifier.linear.weights.items():
            x = points.views[view]
            if isinstance(x, np.ndarray):
                parts.append((DESCRIPTIONS[view], float(x[0] @ weights[:, output])))
            else:
                terms = zip(x.indices, x.data * weights[x.indices, output], strict=True)
                parts += [(_readable(names[view][term]), float(amount)) for term, amount in terms]
        return sorted(((name, sign * amount) for name, amount in parts), key=lambda part: -abs(part[1]))

    def to_bytes(self) -> bytes:
        return archive.dumps(self)

    @classmethod
    def from_bytes(cls, data: bytes) -> "FinalModel":
        space = Space, Vocabulary, Projection, Reference
        model: FinalModel = archive.loads(
            data, (cls, Classes, *space, RelationClassifier, Scales, TextClassifier, Linear, Rescorer)
        )
        return model


def _readable(term: str) -> str:
    return term.replace("\t", ": ")
