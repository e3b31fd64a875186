"""CSV and TSV, with whichever separator the header uses."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from bootstrap.core.errors import InputError
from bootstrap.core.sources import Rows, Source
from bootstrap.corpus.columns import HEADER_ROWS, header_names, is_header, no_header
from bootstrap.corpus.files import past_limit, read_lines, suffix_of

FORMULA = re.compile(r"'*\s*[=+\-@]")
QUOTED = re.compile(r'"(?:[^"]|"")*+"\s*')


class Layout(NamedTuple):
    separator: str
    names: list[str]
    skip: int
    """The lines before the first row."""
    spaced: bool = False
    """Whether a space follows each separator."""


def separators(source: Source) -> str:
    return "\t,;|" if suffix_of(source.path) == "tsv" else ",;\t|"


def split_line(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.rstrip("\r\n")], delimiter=separator, skipinitialspace=True), [])


def first_lines(source: Source) -> list[str]:
    csv.field_size_limit(max(csv.field_size_limit(), min(source.limits.row_chars, 2**31 - 1)))
    return list(islice(read_lines(source), HEADER_ROWS))


def read_delimited(source: Source) -> Rows:
    lines = first_lines(source)
    if not any(line.strip() for line in lines):
        return
    layout = _named_layout(source, lines) if source.settings.names else _header_layout(source, lines)
    names, width = layout.names, len(layout.names)
    exported = any(name == "probability" or name.startswith("probabilities.") for name in names)
    for line, cells in _records(source, layout):
        if not any(map(str.strip, cells)):
            continue
        if len(cells) > width and any(map(str.strip, cells[width:])):
            raise InputError(
                f"{source.path}, line {line}: {len(cells)} values for {width} columns. "
                f"Put quotes around a value that holds {layout.separator!r}."
            )
        if len(cells) < width:
            cells += [""] * (width - len(cells))
        if exported:  # undo the mark that kept a text from becoming a formula, as it shifts the spans
            cells = [cell.removeprefix("'") if FORMULA.match(cell) else cell for cell in cells]
        if cells != names:  # files that were joined repeat their header
            yield line, dict(zip(names, cells, strict=False))


def _header_layout(source: Source, lines: list[str]) -> Layout:
    for at, line in enumerate(lines, 1):
        fitting = [s for s in separators(source) if is_header(split_line(line, s), source.headers)]
        if fitting:
            separator = max(fitting, key=lambda s: len(split_line(line, s)))
            names = header_names(split_line(line, separator), f"{source.path}, line {at}")
            return Layout(separator, names, at, spaced=separator + " " in line)
    separator = max(separators(source), key=lambda s: sum(s in line for line in lines))
    rows = (split_line(line, separator) for line in lines[:5])
    raise no_header(source.path, source.section, source.headers, max(rows, key=lambda r: sum(map(bool, r))))


def _named_layout(source: Source, lines: list[str]) -> Layout:
    names = header_names(source.settings.names, f"{source.section}.names")

    def fit(separator: str) -> tuple[int, int]:
        """A comma before a space is more likely prose."""
        even = sum(len(split_line(line, separator)) == len(names) for line in lines)
        return even, -sum(separator + " " in line for line in lines if separator != "\t")

    separator = max(separators(source), key=fit)
    first = next(at for at, line in enumerate(lines) if line.strip())
    if is_header(cells := split_line(lines[first], separator), source.headers):
        return Layout(separator, header_names(cells, f"{source.path}, line {first + 1}"), first + 1)
    return Layout(separator, names, 0)


def _records(source: Source, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line and its cells."""
    plain = layout.separator == "\t" and _has_plain_quotes(source, layout)
    size, line = 0, layout.skip + 1

    def lines() -> Iterator[str]:
        nonlocal size
        for text in islice(read_lines(source), layout.skip, None):
            if (size := size + len(text)) > source.limits.row_chars:
                where = f"{source.path}, line {line}"
                raise past_limit(where, "the row's length", "row_chars", source.limits.row_chars)
            yield text

    reader = csv.reader(
        lines(),
        delimiter=layout.separator,
        quoting=csv.QUOTE_NONE if plain else csv.QUOTE_MINIMAL,
        skipinitialspace=layout.spaced,
        strict=True,
    )
    try:
        for cells in reader:
            yield line, cells
            size, line = 0, layout.skip + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{source.path}, line {line}: a quote is out of place ({error}). "
            'Put the whole value in quotes, and write each " inside it twice.'
        ) from error


def _has_plain_quotes(source: Source, layout: Layout) -> bool:
    """Spreadsheets quote a TSV's cells; databases and scripts leave quotes as part of the text."""
    stray = False
    for line in islice(read_lines(source), layout.skip, None):
        if line.strip() and line.count("\t") != len(layout.names) - 1:
            return False
        stray = stray or any(cell[:1] == '"' and not QUOTED.fullmatch(cell) for cell in line.split("\t"))
    return stray
