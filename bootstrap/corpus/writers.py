"""Writes rows to a file that appears only when it is complete."""

import csv
import gzip
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryFile
from typing import IO, Any, cast

import orjson

from bootstrap.core.errors import BootstrapError, InputError
from bootstrap.core.nlp import load_pipeline
from bootstrap.corpus.files import suffix_of
from bootstrap.corpus.readers.delimited import FORMULA

Row = Mapping[str, Any]
BATCH = 10_000
SHEET_ROWS, CELL_CHARS = 1_048_576, 32_767
WIDTHS = {"head": 28, "tail": 28, "text": 100, "evidence": 100}
NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_rows(rows: Iterable[Row], path: Path | str, inputs: Iterable[Path | str] = ()) -> int:
    """Write in the format of the suffix, and return the number of rows written."""
    path = Path(path)
    check_output(path, inputs)
    count = 0

    def counted() -> Iterator[Row]:
        nonlocal count
        for row in rows:
            count += 1
            yield row

    target = path.resolve()
    unfinished = target.with_name(f".{target.name[:100]}.{token_hex(4)}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        file = unfinished.open("xb")
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another place.") from error
    try:
        with file:
            if target.exists():
                unfinished.chmod(target.stat().st_mode)
            if path.suffix.lower() == ".gz":
                with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                    WRITERS[suffix_of(path)](counted(), cast(IO[bytes], packed))
            else:
                WRITERS[suffix_of(path)](counted(), file)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(target)
    except OSError as error:
        raise BootstrapError(f"{path} was not written: {error}. An earlier file is unchanged.") from error
    finally:
        unfinished.unlink(missing_ok=True)
    return count


def check_output(path: Path, inputs: Iterable[Path | str]) -> None:
    """Refuse a place that cannot or must not be written, before any slow work."""
    if suffix_of(path) not in WRITERS:
        raise InputError(f"{path}: end the output's name with one of: {', '.join('.' + s for s in WRITERS)}.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file. Choose another name for the output.")
    if path.exists() and any(Path(other).exists() and path.samefile(other) for other in inputs):
        raise InputError(f"{path} is one of the inputs. Choose another name for the output.")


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
    if not isinstance(value, list | dict):
        return value
    texts = [item.get("text") if isinstance(item, dict) else item for item in value]
    sentences = isinstance(value, list) and all(isinstance(text, str) for text in texts)
    return "\n".join(map(str, texts)) if sentences else _json(value).decode()


def _grid(rows: Iterator[Row]) -> Iterator[list[Any]]:
    """The header, then each row's cells. A late row may bring a new column, so rows wait on disk."""
    names: dict[str, Any] = {}
    with TemporaryFile() as spool:
        for row in rows:
            names.update(flat := _flat(row))
            spool.write(_json(flat, orjson.OPT_APPEND_NEWLINE))
        spool.seek(0)
        yield from [list(names)] if names else []
        yield from ([_cell(row.get(name)) for name in names] for row in map(orjson.loads, spool))


def _write_delimited(rows: Iterator[Row], file: IO[bytes], separator: str) -> None:
    # Without the byte-order mark, Excel takes UTF-8 for the system's code page.
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    csv.writer(text, delimiter=separator).writerows(
        ["'" + cell if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in cells]
        for cells in _grid(rows)
    )
    text.detach()


def _write_excel(rows: Iterator[Row], file: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"

    def as_text(text: str) -> Any:
        cell = WriteOnlyCell(sheet, NOT_XML.sub("\ufffd", text))
        cell.data_type = "s"  # or openpyxl would take "=1+1" for a formula, and "#N/A" for an error
        return cell

    with closing(sheet):
        for line, cells in enumerate(_grid(rows), 1):
            # openpyxl would cut such a text short, and Excel such a sheet, without a word.
            if line > SHEET_ROWS or any(isinstance(cell, str) and len(cell) > CELL_CHARS for cell in cells):
                raise InputError(
                    f"Row {line:,} does not fit Excel, which holds {SHEET_ROWS:,} rows and "
                    f"{CELL_CHARS:,} characters in a cell. Write a .csv file."
                )
            for column, name in enumerate(cells if line == 1 else (), 1):
                sheet.column_dimensions[get_column_letter(column)].width = WIDTHS.get(name, 14)
            sheet.append([as_text(cell) if isinstance(cell, str) else cell for cell in cells])
    book.save(packed := io.BytesIO())  # a zip file needs to seek, which gzip cannot
    file.write(packed.getbuffer())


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
    "csv": partial(_write_delimited, separator=","),
    "tsv": partial(_write_delimited, separator="\t"),
    "xlsx": _write_excel,
    "parquet": _write_parquet,
    "spacy": _write_docbin,
}
