"""Finds input files, and reads them as bytes or lines within the stated limits."""

import codecs
import glob
import gzip
import hashlib
import io
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import webencodings

from bootstrap.core.errors import InputError, suggest
from bootstrap.core.sources import Source

BLOCK = 1 << 20
LITTER = re.compile(r"\.|~\$|(?:thumbs\.db|desktop\.ini|__macosx)$", re.IGNORECASE)
"""Hidden files, Office's lock files and what Windows and macOS leave in folders."""


def expand(patterns: Iterable[str], folder: Path, setting: str) -> list[Path]:
    """The files that paths, folders and globs name, each once."""
    found: dict[Path, Path] = {}
    for pattern in patterns:
        path = folder / Path(pattern).expanduser()
        if path.exists():
            matches = [path]
        else:
            names = glob.glob(str(Path(pattern).expanduser()), root_dir=folder, recursive=True)  # noqa: PTH207
            matches = [folder / name for name in sorted(names)]
        files = [file for match in matches for file in _files_in(match)]
        if not files:
            raise InputError(f"{setting}: {_why_missing(path)}")
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = (file for file in path.rglob("*") if not any(map(LITTER.match, file.relative_to(path).parts)))
    return sorted(filter(Path.is_file, files))


def _why_missing(path: Path) -> str:
    if path.is_dir():
        return f"the folder {path} has no files."
    nearby = sorted(p.name for p in path.parent.glob("[!.]*")) if path.parent.is_dir() else []
    hint = suggest(path.name, nearby) if nearby else ""
    return f"there is no file {path}. " + (hint if hint.startswith("Did") else "Check the path.")


def short_names(paths: Sequence[Path], folder: Path) -> list[str]:
    """Each path from the folder or, where some lie outside it, from above the folder that they share."""
    full, base = [Path(os.path.normpath(path.absolute())) for path in paths], folder.absolute()
    if not all(path.is_relative_to(base) for path in full):
        base = Path(os.path.commonpath([path.parent for path in full])).parent
    return [path.relative_to(base).as_posix() for path in full]


def suffix_of(path: Path) -> str:
    """The suffix that tells the format: ``csv`` for ``a.CSV.gz``."""
    return Path(path.name.lower().removesuffix(".gz")).suffix[1:]


def fingerprint(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def past_limit(where: object, what: str, setting: str, limit: float) -> InputError:
    return InputError(f"{where}: {what} is past limits.{setting} = {limit:,}. Split it, or raise that limit.")


def check_unpacked(source: Source, size: int) -> None:
    if size > (limit := source.limits.decompressed_bytes):
        raise past_limit(source.path, "the decompressed size", "decompressed_bytes", limit)


def read_blocks(source: Source) -> Iterator[bytes]:
    packed, size = source.path.suffix.lower() == ".gz", 0
    try:
        with gzip.open(source.path) if packed else source.path.open("rb") as file:
            while block := file.read(BLOCK):
                if packed:
                    check_unpacked(source, size := size + len(block))
                yield block
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{source.path} cannot be read: {error}. Check or replace the file.") from error


def read_text(source: Source) -> Iterator[str]:
    """The file's text, piece by piece."""
    name, setting = source.settings.encoding, f"{source.section}.encoding"
    try:
        b"a".decode(name, "ignore")
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{setting}: {name!r} is not an encoding. Try utf-8 or cp1252.") from error
    line = 1
    try:
        encoding = webencodings.Encoding(name, codecs.lookup(name))
        for piece in webencodings.iter_decode(read_blocks(source), encoding, errors="strict")[0]:
            line += piece.count("\n")
            yield piece
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].count(b"\n")
        raise InputError(
            f"{source.path}, line {line}: this is not {name} text. "
            f'Save it as UTF-8, or set {setting}, such as "cp1252" for a file from Excel on Windows.'
        ) from error


def read_whole(source: Source, setting: str) -> str:
    """All of the file's text, which must be within the named limit."""
    pieces, size, limit = [], 0, getattr(source.limits, setting)
    for piece in read_text(source):
        if (size := size + len(piece)) > limit:
            raise past_limit(source.path, "the file's length", setting, limit)
        pieces.append(piece)
    return "".join(pieces)


def read_lines(source: Source) -> Iterator[str]:
    """The file's lines with their endings. One that is too long is refused before it is all read."""
    limit, count, unfinished = source.limits.row_chars, 0, ""
    for piece in read_text(source):
        lines = io.StringIO(unfinished + piece, newline="").readlines()
        if max(map(len, lines), default=0) > limit:
            at = count + next(at for at, line in enumerate(lines, 1) if len(line) > limit)
            raise past_limit(f"{source.path}, line {at}", "the row's length", "row_chars", limit)
        unfinished = lines.pop() if lines and not lines[-1].endswith("\n") else ""
        count += len(lines)
        yield from lines
    if unfinished:
        yield unfinished
