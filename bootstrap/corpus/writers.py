"""Writes rows to a file that appears only when it is complete."""

import csv
import gzip
import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice, pairwise
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryFile
from typing import IO, Any, cast

import orjson

from bootstrap.core.errors import BootstrapError, InputError
from bootstrap.corpus.files import suffix_of
from bootstrap.corpus.readers.delimited import FORMULA

Row = Mapping[str, Any]
BATCH = 10_000


def write_rows(
    rows: Iterable[Row], path: Path | str, inputs: Iterable[Path | str] = (), *, min_probability: float = 0
) -> int:
    """Write in the format of the suffix, and return the number of rows written.

    ``min_probability`` leaves out rows whose own label is less likely than that.
    """
    path = Path(path)
    check_output(path, inputs)
    count = 0

    def kept() -> Iterator[Row]:
        nonlocal count
        for row in rows:
            if not min_probability or _probability(row) >= min_probability:
                count += 1
                yield row

    target = path.resolve()
    partial = target.with_name(f".{target.name[:100]}.{token_hex(4)}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        file = partial.open("xb")
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another place.") from error
    try:
        with file:
            if target.exists():
                partial.chmod(target.stat().st_mode)
            if path.suffix.lower() == ".gz":
                with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                    WRITERS[suffix_of(path)](kept(), cast(IO[bytes], packed))
            else:
                WRITERS[suffix_of(path)](kept(), file)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise BootstrapError(f"{path} was not written: {error}. An earlier file is unchanged.") from error
    finally:
        partial.unlink(missing_ok=True)
    return count


def check_output(path: Path, inputs: Iterable[Path | str]) -> None:
    """Refuse a place that cannot or must not be written, before any slow work."""
    if suffix_of(path) not in WRITERS:
        raise InputError(f"{path}: end the output's name with one of: {', '.join('.' + s for s in WRITERS)}.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file. Choose another name for the output.")
    if path.exists() and any(Path(other).exists() and path.samefile(other) for other in inputs):
        raise InputError(f"{path} is one of the inputs. Choose another name for the output.")


def _probability(row: Row) -> float:
    """A relation's two directions count together, as they do at the cut-off."""
    if "probability" in row:
        return float(row["probability"])
    label = row["label"].removesuffix("(e1,e2)").removesuffix("(e2,e1)")
    return float(sum(row["probabilities"].get(label + way, 0) for way in ("", "(e1,e2)", "(e2,e1)")))


def _json(value: Any, option: int = 0) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | option)


def _write_jsonl(rows: Iterator[Row], file: IO[bytes]) -> None:
    file.writelines(_json(row, orjson.OPT_APPEND_NEWLINE) for row in rows)


def _flat(row: Row) -> dict[str, Any]:
    """A column for each probability, so that a spreadsheet can sort by it."""
    flat = {key: value for key, value in row.items() if not isinstance(value, dict) or key == "votes"}
    for key, value in row.items():
        if key not in flat:
            flat |= {f"{key}.{name}": item for name, item in value.items()}
    return flat


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        texts = [item.get("text") if isinstance(item, dict) else item for item in value]
        sentences = isinstance(value, list) and all(isinstance(text, str) for text in texts)
        value = "\n".join(map(str, texts)) if sentences else _json(value).decode()
    if isinstance(value, str) and FORMULA.match(value):
        return "'" + value
    return value


def _write_table(rows: Iterator[Row], file: IO[bytes], separator: str) -> None:
    # A late row may bring a new column, so rows wait on disk until the header is known.
    names: dict[str, Any] = {}
    with TemporaryFile() as spool:
        for row in rows:
            names.update(flat := _flat(row))
            spool.write(_json(flat, orjson.OPT_APPEND_NEWLINE))
        spool.seek(0)
        # Without the byte-order mark, Excel takes UTF-8 for the system's code page.
        text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
        writer = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_MINIMAL)
        writer.writerows([map(_cell, names)] if names else [])
        writer.writerows([_cell(row.get(name)) for name in names] for row in map(orjson.loads, spool))
        text.detach()


def _write_parquet(rows: Iterator[Row], file: IO[bytes]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    # A column that is empty in the first batch gets its type from a later one.
    schema = pa.schema([])
    with TemporaryFile() as spool:
        while batch := list(islice(rows, BATCH)):
            spool.write(line := _json(batch, orjson.OPT_APPEND_NEWLINE))
            found = pa.schema(pa.infer_type(orjson.loads(line)))
            schema = pa.unify_schemas([schema, found], promote_options="permissive")
        spool.seek(0)
        with pq.ParquetWriter(file, schema) as writer:
            for line in spool:
                writer.write_table(pa.Table.from_pylist(orjson.loads(line), schema))


def _write_docbin(rows: Iterator[Row], file: IO[bytes]) -> None:
    """Probabilities become ``cats``, mentions ``spans``, and the rest ``user_data``."""
    from spacy.tokens import Doc, DocBin

    from bootstrap.core.nlp import load_pipeline

    nlp, docs = load_pipeline("blank:xx"), DocBin(["ORTH"], store_user_data=True)
    for row in rows:
        if "text" not in row:
            raise InputError("A .spacy file holds texts, and facts have none. Use .csv, .jsonl or .parquet.")
        values = orjson.loads(_json(row))
        text, spans = values.pop("text"), {side: values[side] for side in ("e1", "e2") if values.get(side)}
        cuts = sorted({0, len(text), *(at for span in spans.values() for at in span)})
        parts = [nlp.tokenizer(text[start:end]) for start, end in pairwise(cuts)]
        doc = Doc.from_docs(parts, ensure_whitespace=False) if parts else Doc(nlp.vocab)
        for side, (start, end) in spans.items():
            span = doc.char_span(start, end, values.get(f"{side}_type") or "", alignment_mode="expand")
            doc.spans[side] = [] if span is None else [span]
        doc.cats, doc.user_data = values.pop("probabilities", {}), values
        docs.add(doc)
    file.write(docs.to_bytes())


WRITERS: dict[str, Callable[[Iterator[Row], IO[bytes]], None]] = {
    "jsonl": _write_jsonl,
    "csv": lambda rows, file: _write_table(rows, file, ","),
    "tsv": lambda rows, file: _write_table(rows, file, "\t"),
    "parquet": _write_parquet,
    "spacy": _write_docbin,
}
