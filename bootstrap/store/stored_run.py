"""A finished run, read back from the store. Each part is read when it is first wanted."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import func, select

from bootstrap.core.arrays import Ints
from bootstrap.core.candidate import Candidate
from bootstrap.core.classes import Classes
from bootstrap.core.dataset import Dataset, Holdout
from bootstrap.core.errors import InputError
from bootstrap.core.iteration import Iteration, Promotion, Scores, Stop
from bootstrap.core.settings.task import Task
from bootstrap.evaluation.gates import Verdict
from bootstrap.evaluation.summary import IterationSummary
from bootstrap.store import blobs, layout, tables
from bootstrap.store.database import Database
from bootstrap.store.records import RunDetails, RunRecord, StoredPromotion, Weight

if TYPE_CHECKING:
    from bootstrap.models.final import FinalModel


class StoredRun:
    """Needs none of the run's input files, nor its plugins."""

    def __init__(self, database: Database, record: RunRecord) -> None:
        self.id, self.record = record.id, record
        self.database = database
        self._row = self.database.read(select(tables.runs).where(tables.runs.c.id == self.id))[0]
        self.settings: dict[str, Any] = self._row.settings
        self.fingerprints: dict[str, str] = self._row.fingerprints
        self.details = RunDetails(**self._row.details)
        self.stop = Stop(self._row.stop_reason, self._row.stop_message)

    @cached_property
    def task(self) -> Task:
        """The settings that it ran with, overrides included."""
        return Task.model_validate(self.settings | {"folder": Path(self._row.folder)})

    @cached_property
    def classes(self) -> Classes:
        return self.task.classes

    @cached_property
    def verdicts(self) -> list[Verdict]:
        """How it fared against the task's gates."""
        return [Verdict.model_validate(verdict) for verdict in self._row.gates]

    @cached_property
    def summaries(self) -> list[IterationSummary]:
        table = tables.iterations
        query = select(table.c.summary).where(table.c.run_id == self.id).order_by(table.c.iteration)
        return [IterationSummary.model_validate(row.summary) for row in self.database.read(query)]

    @cached_property
    def model(self) -> "FinalModel":
        from bootstrap.models.final import FinalModel

        return FinalModel.from_bytes(blobs.get_bytes(self.database, self.id, "model"))

    @cached_property
    def candidates(self) -> Sequence[Candidate]:
        return blobs.StoredCandidates(
            self.database, blobs.keys(self.database, self.id, "candidates"), self._row.candidates
        )

    def row_of(self, candidate_id: str) -> int:
        row = bisect_left(self.candidates, candidate_id, key=lambda x: x.id)
        if row == len(self.candidates) or self.candidates[row].id != candidate_id:
            raise InputError(
                f"Run {self.id} has no candidate {candidate_id!r}. `bootstrap export` writes every id."
            )
        return row

    @cached_property
    def _known(self) -> layout.Known:
        return layout.unpack_known(
            blobs.get_bytes(self.database, self.id, "known"), self.classes, self.candidates
        )

    @property
    def dataset(self) -> Dataset:
        return self._known.dataset

    @property
    def holdout(self) -> Holdout:
        return self._known.holdout

    @property
    def file_order(self) -> Ints:
        """Its rows, in the order that they had in the corpus."""
        return self._known.file_order

    @property
    def known_pairs(self) -> frozenset[tuple[str, str, str]]:
        """The seeds' facts that the corpus mentions: the head's key, the tail's, and the relation."""
        return self._known.pairs

    @cached_property
    def _last(self) -> tuple[Iteration, Scores]:
        place = {name: at for at, name in enumerate(self.classes.names)}
        promotions = [
            Promotion(
                p.row, place[p.label], p.probability, p.reason, -1 if p.parent_row is None else p.parent_row
            )
            for p in self.promotions(iteration=self.record.iteration)
        ]
        return layout.unpack_iteration(blobs.get_bytes(self.database, self.id, "iteration"), promotions)

    @property
    def iteration(self) -> Iteration:
        """The last one, which is the run's result: its votes, probabilities, accepted set and patterns."""
        return self._last[0]

    @property
    def holdout_scores(self) -> Scores:
        """The final model's for ``holdout.rows``, as `predict` would give them."""
        return self._last[1]

    def promotions(self, *, iteration: int | None = None, row: int | None = None) -> list[StoredPromotion]:
        """In the order of iteration, then row. A row that was demoted may be promoted again."""
        table = tables.promotions
        query = select(*table.c[StoredPromotion._fields]).where(table.c.run_id == self.id)
        # Naming the iterations lets the look-up of one row use the table's key.
        turns = range((self.record.iteration or 0) + 1) if iteration is None else [iteration]
        query = query.where(table.c.iteration.in_(turns), *([] if row is None else [table.c.row == int(row)]))
        return [
            StoredPromotion(*found)
            for found in self.database.read(query.order_by(table.c.iteration, table.c.row))
        ]

    def weights(self, limit: int | None = None) -> list[Weight]:
        """Largest absolute value first."""
        table = tables.run_weights
        query = select(*table.c[Weight._fields]).where(table.c.run_id == self.id)
        query = query.order_by(func.abs(table.c.weight).desc(), table.c.id).limit(limit)
        return [Weight(*row) for row in self.database.read(query)]
