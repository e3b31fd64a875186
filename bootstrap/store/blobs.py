"""Bulk data as blobs that are named by their content, so that what runs have in common is stored once."""

import hashlib
import io
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, overload

import numpy as np
from sqlalchemy import Connection, delete, insert, select, text

from bootstrap.core.candidate import Candidate, Mention
from bootstrap.core.errors import BootstrapError, InputError
from bootstrap.store.database import Database
from bootstrap.store.tables import blobs, run_blobs

BLOB_BYTES = 8 << 20
CHUNK_ROWS = 5000
"""Candidates in a blob. It is part of the format: readers find a row's blob by it."""


def content_key(data: bytes | memoryview) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def put(database: Database, run_id: int, name: str, chunks: Iterable[bytes | memoryview], level: int) -> None:
    """Each blob has its own transaction, so a large corpus never keeps another run waiting for long."""
    if database.path:
        add: Any = insert(blobs).prefix_with("OR IGNORE")
    else:
        from sqlalchemy.dialects import postgresql

        add = postgresql.insert(blobs).on_conflict_do_nothing()
    database.write(delete(run_blobs).filter_by(run_id=run_id, name=name))  # A resumed run may have some.
    for position, chunk in enumerate(chunks):
        key = content_key(chunk)
        # The lock keeps `delete_unused` off a blob that is about to be shared.
        present = select(blobs.c.key).filter_by(key=key).with_for_update(read=True, key_share=True)
        with database.writing() as connection:
            if not connection.scalar(present):
                connection.execute(add, {"key": key, "data": zlib.compress(chunk, level)})
            connection.execute(insert(run_blobs).values(run_id=run_id, name=name, position=position, key=key))


def put_bytes(database: Database, run_id: int, name: str, data: bytes | memoryview) -> None:
    view = memoryview(data)
    put(database, run_id, name, (view[at : at + BLOB_BYTES] for at in range(0, len(view), BLOB_BYTES)), 0)


def delete_unused(connection: Connection) -> None:
    if connection.dialect.name == "postgresql":
        connection.execute(text("LOCK TABLE blobs IN EXCLUSIVE MODE"))
    connection.execute(delete(blobs).where(blobs.c.key.not_in(select(run_blobs.c.key))))


def keys(database: Database, run_id: int, name: str) -> list[str]:
    query = select(run_blobs.c.key).filter_by(run_id=run_id, name=name).order_by(run_blobs.c.position)
    if not (rows := database.read(query)):
        raise InputError(f"Run {run_id} has been deleted from {database.name}. Use another run.")
    return [row.key for row in rows]


def get(database: Database, key: str) -> bytes:
    with database.reading() as connection:
        packed = connection.scalar(select(blobs.c.data).where(blobs.c.key == key))
    try:
        return zlib.decompress(packed or b"")
    except zlib.error:
        raise BootstrapError(f"The store {database.name} has lost part of this run. Run it again.") from None


def get_bytes(database: Database, run_id: int, name: str) -> bytes:
    return b"".join(get(database, key) for key in keys(database, run_id, name))


def pack_arrays(arrays: Mapping[str, Any]) -> memoryview:
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getbuffer()


def unpack_arrays(data: bytes) -> dict[str, Any]:
    with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        return dict(arrays)


def pack_json(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=_plain, skipkeys=True).encode(
        errors="surrogatepass"
    )


def unpack_json(data: bytes) -> Any:
    return json.loads(data.decode(errors="surrogatepass"))


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return value.tolist() if hasattr(value, "tolist") else str(value)


def pack_candidates(candidates: Sequence[Candidate]) -> Iterator[bytes]:
    for start in range(0, len(candidates), CHUNK_ROWS):
        chunk = candidates[start : start + CHUNK_ROWS]
        yield pack_json(
            [(x.id, x.text, x.e1, x.e2, x.doc_id, x.offset, x.columns or 0, x.votes or 0) for x in chunk]
        )


def _mention(*values: Any) -> Mention:
    return Mention._make(tuple(value) if type(value) is list else value for value in values)


def _unpack_candidates(data: bytes) -> list[Candidate]:
    return [
        Candidate(
            id_, text, e1 and _mention(*e1), e2 and _mention(*e2), doc_id, offset, columns or {}, votes or {}
        )
        for id_, text, e1, e2, doc_id, offset, columns, votes in unpack_json(data)
    ]


class StoredCandidates(Sequence[Candidate]):
    """A run's candidates, sorted by id. A blob is read when one of its rows is first wanted."""

    def __init__(self, database: Database, keys: Sequence[str], length: int) -> None:
        self._database, self._keys, self._length = database, keys, length
        self._chunks: dict[int, list[Candidate]] = {}

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Candidate]:
        for number in range(len(self._keys)):
            yield from self._chunk(number)

    @overload
    def __getitem__(self, row: int) -> Candidate: ...
    @overload
    def __getitem__(self, row: slice) -> list[Candidate]: ...
    def __getitem__(self, row: int | slice) -> Candidate | list[Candidate]:
        if isinstance(row, slice):
            return [self[at] for at in range(self._length)[row]]
        number, place = divmod(range(self._length)[row], CHUNK_ROWS)
        return self._chunk(number)[place]

    def _chunk(self, number: int) -> list[Candidate]:
        if number not in self._chunks:
            self._chunks[number] = _unpack_candidates(get(self._database, self._keys[number]))
        return self._chunks[number]
