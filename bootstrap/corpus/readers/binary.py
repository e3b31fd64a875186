"""Excel, Parquet and spaCy's DocBin. Each is checked for its decompressed size before it is read."""

import warnings
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from bootstrap.core.errors import InputError, suggest
from bootstrap.core.nlp import load_pipeline
from bootstrap.core.sources import Rows, Source
from bootstrap.corpus.columns import HEADER_ROWS, header_names, is_header, no_header
from bootstrap.corpus.files import check_unpacked, read_blocks
from bootstrap.corpus.readers.frames import plain

DEFLATED_PIECE = 1 << 14
"""zlib expands at most a thousandfold, so a piece of this size is safe to unpack."""


@contextmanager
def _reading(source: Source, kind: str) -> Iterator[Path | BytesIO]:
    """These libraries raise errors of many types for a damaged file."""
    try:
        yield BytesIO(b"".join(read_blocks(source))) if source.path.suffix.lower() == ".gz" else source.path
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{source.path} cannot be read as {kind} ({error}). Save it again.") from error


@contextmanager
def _workbook(source: Source) -> Iterator[Any]:
    import openpyxl

    with _reading(source, "an Excel workbook") as file:
        with ZipFile(file) as archive:
            check_unpacked(source, sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # they are about styles
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        with closing(book):
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs write a wrong size, which would cut the table short
            yield book


def _top(sheet: Any) -> list[tuple[Any, ...]]:
    return list(islice(sheet.iter_rows(values_only=True), HEADER_ROWS))


def top_rows(source: Source) -> list[tuple[Any, ...]]:
    """The first rows of the fullest sheet."""
    with _workbook(source) as book:
        return max(map(_top, book.worksheets), key=len)


def read_excel(source: Source) -> Rows:
    with _workbook(source) as book:
        sheet, skip, names = _find_table(source, book)
        for line, cells in enumerate(sheet.iter_rows(min_row=skip + 1, values_only=True), skip + 1):
            values = list(map(_excel_value, cells))
            if any(value is not None for value in values) and values[: len(names)] != names:
                row = dict.fromkeys(names) | dict(zip(names, values, strict=False))
                extra = enumerate(values[len(names) :], len(names) + 1)
                yield line, row | {f"column_{at}": value for at, value in extra if value is not None}


def _excel_value(cell: Any) -> Any:
    if not isinstance(cell, str):
        return plain(cell)
    # openpyxl leaves Excel's escape for a carriage return in the text.
    return cell.replace("_x000D_", "\r") if cell.strip() else None


def _find_table(source: Source, book: Any) -> tuple[Any, int, list[str]]:
    """The sheet, the rows before its data, and its column names."""
    chosen, setting = source.settings.sheet, f"{source.section}.sheet"
    if chosen is not None and chosen not in book.sheetnames:
        raise InputError(
            f"{setting}: {source.path} has no sheet {chosen!r}. {suggest(chosen, book.sheetnames)}"
        )
    tables, widest = [], ()
    for sheet in [book[chosen]] if chosen else book.worksheets:
        top = _top(sheet)
        widest = max([widest, *top[:5]], key=lambda cells: sum(cell is not None for cell in cells))
        if at := next((at for at, cells in enumerate(top, 1) if is_header(cells, source.headers)), 0):
            tables.append((sheet, at, header_names(top[at - 1], f"{source.path}, row {at}")))
        elif source.settings.names and top:
            tables.append((sheet, 0, source.settings.names))
    if not tables:
        raise no_header(source.path, source.section, source.headers, widest)
    if len(tables) > 1:
        titles = ", ".join(repr(sheet.title) for sheet, _, _ in tables)
        raise InputError(f"{source.path} has several sheets that fit. Set {setting} to one of: {titles}.")
    return tables[0]


def read_parquet(source: Source) -> Rows:
    import pyarrow.parquet as pq

    with _reading(source, "Parquet") as file, pq.ParquetFile(file) as table:
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        check_unpacked(source, sum(group.total_byte_size for group in groups))
        number = size = 0
        # Small batches, as a value that the file holds once may stand in every row.
        for batch in table.iter_batches(batch_size=256):
            check_unpacked(source, size := size + batch.nbytes)
            for row in batch.to_pylist():
                yield (number := number + 1), plain(row)


def read_docbin(source: Source) -> Rows:
    """``user_data`` gives the columns, ``ents`` the mentions, and the likeliest of ``cats`` the label."""
    from spacy.tokens import DocBin

    with _reading(source, "a spaCy DocBin"):
        packed, size, unpacker = BytesIO(b"".join(read_blocks(source))), 0, zlib.decompressobj()
        while piece := packed.read(DEFLATED_PIECE):
            check_unpacked(source, size := size + len(unpacker.decompress(piece)))
        docs = DocBin(store_user_data=True).from_bytes(packed.getvalue())
        for number, doc in enumerate(docs.get_docs(load_pipeline("blank:xx").vocab), 1):
            row = plain({key: value for key, value in doc.user_data.items() if isinstance(key, str)})
            if doc.cats:
                row.setdefault("label", max(doc.cats, key=doc.cats.__getitem__))
            for side in "e1", "e2":
                for span in list(doc.spans.get(side, ()))[:1]:
                    row.setdefault(side, [span.start_char, span.end_char])
                    row.setdefault(f"{side}_type", span.label_)
            if doc.ents:
                row["mentions"] = [[e.start_char, e.end_char, e.label_, e.kb_id_] for e in doc.ents]
            yield number, row | {"text": doc.text}
