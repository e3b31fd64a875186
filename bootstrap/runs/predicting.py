"""Labels new text with a stored run."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from bootstrap.core.candidate import Candidate
from bootstrap.core.iteration import Scores
from bootstrap.corpus.loading import stream_candidates
from bootstrap.engine import Engine
from bootstrap.models.features import Featurizer
from bootstrap.runs.rows import choose_cutoff, labelled_rows
from bootstrap.runs.wiring import reading_plugins
from bootstrap.store.stored_run import StoredRun


class Predictor:
    """A run's final model, loaded once. It needs neither the run's corpus nor its labeling functions."""

    def __init__(self, run: StoredRun) -> None:
        self.run = run
        self._model, self._featurizer = run.model, Featurizer(run.task)
        self._plugins = reading_plugins(run.task, run.details.reading_plugins)

    def candidates(
        self, source: Any, engine: Engine | None = None, notes: list[str] | None = None
    ) -> Iterator[list[Candidate]]:
        """The candidates of a path, a DataFrame or a list of rows, a chunk at a time."""
        return filter(None, stream_candidates(self.run.task, self._plugins, source, engine, notes))

    def score(self, candidates: Sequence[Candidate]) -> Scores:
        return self._model.score(self._featurizer.transform(candidates, keep=False))

    def predict(
        self,
        source: Any,
        cutoff: float | None = None,
        engine: Engine | None = None,
        notes: list[str] | None = None,
    ) -> Iterator[dict[str, Any]]:
        """A row for each candidate, in the order of the source, in constant memory.

        Remarks on the source, such as rows without text, are added to ``notes``.
        """
        classes, cutoff = self.run.classes, choose_cutoff(self.run, cutoff)
        under_way: deque[list[Candidate]] = deque()

        def chunks() -> Iterator[list[Candidate]]:
            for chunk in self.candidates(source, engine, notes):
                under_way.append(chunk)
                yield chunk

        for features in (engine or Engine()).map(partial(self._featurizer.transform, keep=False), chunks()):
            scores = self._model.score(features)
            labels = classes.decide(scores.probabilities, cutoff)
            yield from labelled_rows(self.run, under_way.popleft(), labels, scores)
