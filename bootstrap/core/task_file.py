"""Finds a task file and reads it, with `--set` overrides, into a checked ``Task``."""

import codecs
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from bootstrap.core.errors import InputError, suggest
from bootstrap.core.settings.task import Task
from bootstrap.core.task_checks import Key, check_task, is_section, setting_takes_text

STARTERS = Path(__file__).parent.parent / "seeds"
FILE_NAME = "task.toml"
MAX_BYTES = 10_000_000
_FOR_A_CORPUS = "For a corpus, write a task with `bootstrap init task DIR --corpus FILE`."

Overrides = Iterable[str] | Mapping[str, Any]
"""Texts such as ``"loop.threshold=0.9"``, or a mapping such as ``{"loop.threshold": 0.9}``."""


def starter_names() -> list[str]:
    return sorted(path.parent.name for path in STARTERS.glob(f"*/{FILE_NAME}"))


def is_starter(task: Task) -> bool:
    return task.folder.resolve().parent == STARTERS.resolve()


def find_task_file(task: str | Path) -> Path:
    """``task`` is a task file, its folder, or the name of a starter task."""
    path = Path(task).expanduser()
    for found in (path, path / FILE_NAME):
        if found.is_file():
            return found
    if str(task) in starter_names():
        return STARTERS / str(task) / FILE_NAME
    if path.is_dir():
        others = sorted(other.name for other in path.glob("*.toml"))
        advice = f"Name one of: {', '.join(others)}." if others else "Write one with `bootstrap init task`."
        raise InputError(f"The folder {path} has no {FILE_NAME}. {advice}")
    starters = ", ".join(starter_names())
    raise InputError(f"There is no task {path}. Give a task file, its folder, or a starter task: {starters}.")


def load_task(task: str | Path, overrides: Overrides = ()) -> Task:
    """Read and check a task. The files that it names are not opened."""
    path = find_task_file(task)
    text = _read(path)
    try:
        settings = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        advice = _syntax_advice(text, str(error)) if path.suffix == ".toml" else _FOR_A_CORPUS
        raise InputError(f"{path} is not valid TOML: {error}. {advice}") from None
    except RecursionError:
        raise InputError(f"{path} nests its lists or tables too deeply to be a task file.") from None
    return make_task(settings, overrides, folder=path.parent, origin=str(path), text=text)


def make_task(
    settings: Mapping[str, Any],
    overrides: Overrides = (),
    *,
    folder: Path = Path(),
    origin: str = "The task",
    text: str = "",
) -> Task:
    """Check settings laid out as a task file is. ``origin`` and ``text`` say where a mistake is."""
    merged = deepcopy(dict(settings))
    changed = []
    pairs = overrides.items() if isinstance(overrides, Mapping) else map(_parse_override, overrides)
    for name, value in _one_by_one(pairs):
        changed.append(key := tuple(part.strip() for part in name.split(".")))
        _assign(merged, key, value)

    def where(key: Key) -> str:
        if override := next((c for c in changed if key and c[: len(key)] == key[: len(c)]), None):
            return f"--set {'.'.join(override)}"
        return f"{origin}, line {line}" if (line := _line_of(text, key)) else origin

    return check_task(merged, where).model_copy(update={"folder": folder.resolve()})


def with_settings(task: Task, overrides: Overrides) -> Task:
    """A checked copy of a task, with some settings changed."""
    return make_task(task.model_dump(exclude_unset=True), overrides, folder=task.folder)


def dotted(settings: Mapping[str, Any]) -> dict[str, Any]:
    """
    >>> dotted({"name": "a", "loop": {"threshold": 0.9}})
    {'name': 'a', 'loop.threshold': 0.9}
    """
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        inner = dotted(value) if isinstance(value, dict) else None
        flat |= {key: value} if inner is None else {f"{key}.{name}": item for name, item in inner.items()}
    return flat


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES:,} bytes, too large for a task. {_FOR_A_CORPUS}")
        wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return data.decode("utf-16" if wide else "utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None


def _syntax_advice(text: str, error: str) -> str:
    at = re.search(r"line (\d+)", error)
    line = text.split("\n")[int(at[1]) - 1] if at else ""
    if re.search("[“”‘’]", line):
        return 'The line has curly quotes; use straight ones (").'
    if "\\" in line:
        return r"Put a path or pattern that has backslashes in single quotes, as in 'data\corpus.csv'."
    if "overwrite" in error or "twice" in error:
        return "That key or table is given twice; keep one."
    return 'A setting is written key = "text", key = 0.5, key = true or key = ["a", "b"].'


def _parse_override(override: str) -> tuple[str, Any]:
    """A value is read as TOML where it can be. A shell strips quotes, so bare words are text."""
    key, equals, value = (part.strip() for part in override.partition("="))
    if not equals or not key:
        raise InputError(f"--set {override}: write KEY=VALUE, as in --set loop.threshold=0.9.")
    try:
        parsed = tomllib.loads(f"value = {value}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        parsed = value
    if setting_takes_text(tuple(key.split("."))):
        return key, parsed if isinstance(parsed, str) else value
    if isinstance(parsed, str) and value.startswith("[") and value.endswith("]"):
        return key, [item.strip(" '\"") for item in value[1:-1].split(",")]
    return key, parsed


def _one_by_one(pairs: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """An override of a whole section changes the keys that it has, and keeps the others."""
    for key, value in pairs:
        if isinstance(value, Mapping) and is_section(key):
            yield from ((f"{key}.{name}", item) for name, item in value.items())
        else:
            yield key, value


def _assign(settings: dict[str, Any], key: tuple[str, ...], value: Any) -> None:
    for depth, part in enumerate(key[:-1], 1):
        settings = settings.setdefault(part, {})
        if not isinstance(settings, dict):
            tables = (name for name in Task.model_fields if name != part)
            raise InputError(
                f"--set {'.'.join(key)}: {'.'.join(key[:depth])} is not a table. {suggest(part, tables)}"
            )
    settings[key[-1]] = value


def _line_of(text: str, key: Key) -> int | None:
    """The line that sets a key, or else the nearest thing that holds it. tomllib keeps no positions."""
    table: Key = ()
    repeats: dict[Key, int] = {}
    best: tuple[int, int | None] = 0, None
    for number, line in enumerate(text.split("\n"), 1):
        if not (found := re.match(r"""\s*(\[{0,2})([\w\-. "']{1,200})[\]=]""", line)):
            continue
        here: Key = tuple(part.strip(" \"'") for part in found[2].split("."))
        if found[1] == "[[":
            repeats[here] = repeats.get(here, -1) + 1
            here = (*here, repeats[here])
        table, here = (here, here) if found[1] else (table, table + here)
        shared = min(len(here), len(key))
        if here[:shared] == key[:shared] and shared > best[0]:
            best = shared, number
    return best[1]
