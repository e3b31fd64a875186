"""Turns a task's raw settings into a ``Task``, or into one message about the first mistake."""

from collections.abc import Callable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from bootstrap.core.errors import InputError, suggest
from bootstrap.core.secrets import hide_passwords
from bootstrap.core.settings.task import Task
from bootstrap.core.text import fold

Key = tuple[str | int, ...]
Where = Callable[[Key], str]


def check_task(settings: dict[str, Any], where: Where) -> Task:
    if "folder" in settings:
        raise InputError(f"{where(('folder',))}: {_unknown_key(('folder',))}")
    try:
        task = Task.model_validate(_as_meant(settings, Task))
    except ValidationError as invalid:
        # A misspelt key also makes the right one missing, and is the better thing to hear about.
        first = min(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
        raise InputError(hide_passwords(f"{where(first['loc'])}: {_describe(first)}")) from None
    for key, problem in _disagreements(task):
        raise InputError(f"{where(key)}: {problem}")
    spelling = {_spelling(label): label for label in task.labels} | {"none": "none"}
    return task.model_copy(
        update={
            "symmetric": [spelling[_spelling(label)] for label in task.symmetric],
            "class_balance": {spelling[_spelling(label)]: p for label, p in task.class_balance.items()},
        }
    )


def is_section(name: str) -> bool:
    return _table_at((name,)) is not None


def setting_takes_text(key: Key) -> bool:
    table = _table_at(key[:-1])
    field = table.model_fields.get(str(key[-1])) if table else None
    return field is not None and field.annotation in (str, str | None)


def _spelling(label: str) -> str:
    return fold(label).replace(" ", "")


def _table_in(annotation: Any) -> type[BaseModel] | None:
    for option in (annotation, *get_args(annotation)):
        if get_origin(option) is None and isinstance(option, type) and issubclass(option, BaseModel):
            return option
    return None


def _table_at(key: Key) -> type[BaseModel] | None:
    table: type[BaseModel] | None = Task
    for part in key:
        if table and isinstance(part, str):
            table = _table_in(table.model_fields[part].annotation) if part in table.model_fields else None
    return table


def _as_meant(settings: Any, table: type[BaseModel]) -> Any:
    """Allow what can only mean one thing: one item for a list, a number for a label, `Text` for `text`."""
    if isinstance(settings, list):
        return [_as_meant(item, table) for item in settings]
    if not isinstance(settings, dict):
        return settings
    meant = dict(settings)
    for name, value in settings.items():
        annotation = table.model_fields[name].annotation if name in table.model_fields else None
        if inner := _table_in(annotation):
            meant[name] = _as_meant(value, inner)
        elif annotation == list[str] and not isinstance(value, dict):
            items = value if isinstance(value, list | tuple) else [value]
            meant[name] = list(map(_as_text, items))
        elif annotation == dict[str, str] and isinstance(value, dict):
            meant[name] = {_as_text(key): _as_text(item) for key, item in value.items()}
        elif annotation is str:
            meant[name] = _as_text(value)
        elif isinstance(value, str) and fold(value) in get_args(annotation):
            meant[name] = fold(value)
    return meant


def _as_text(value: Any) -> Any:
    return str(value) if type(value) is int or isinstance(value, Path) else value


def _all_keys(table: type[BaseModel] = Task, prefix: str = "") -> Iterator[str]:
    for name, field in table.model_fields.items():
        if not field.exclude:
            yield prefix + name
            if inner := _table_in(field.annotation):
                yield from _all_keys(inner, f"{prefix}{name}.")


def _dotted(key: Key) -> str:
    return ".".join(part for part in key if isinstance(part, str))


def _unknown_key(key: Key) -> str:
    typed, parent = str(key[-1]).lower(), _dotted(key[:-1])
    places = [known.rpartition(".") for known in _all_keys()]
    siblings = [name for table, _, name in places if table == parent]
    homes = [table for table, _, name in places if name == typed and table != parent]
    if homes and not get_close_matches(typed, siblings, cutoff=0.85):
        home = " or ".join(
            f"under [{table}]" if table else "at the top, above any [table]" for table in homes
        )
        return f"{_dotted(key)} is not a setting. {typed!r} belongs {home}."
    return f"{_dotted(key)} is not a setting. {suggest(typed, siblings)}"


def _describe(error: ErrorDetails) -> str:
    key, name = error["loc"], _dotted(error["loc"])
    if error["type"] == "extra_forbidden":
        return _unknown_key(key)
    if error["type"] == "missing":
        field = table.model_fields.get(str(key[-1])) if (table := _table_at(key[:-1])) else None
        return f"{name} is missing. {(field and field.description) or ''}".rstrip()
    if error["type"] == "model_type" and (table := _table_at(key)):
        return f"{name} is a table. Write [{name}], and under it any of: {', '.join(table.model_fields)}."
    if error["type"] == "value_error":
        return f"{name}: {error['msg'].removeprefix('Value error, ').rstrip('.')}."
    wanted = error["msg"].removeprefix("Input ").partition(", unable")[0]
    wanted = wanted if wanted.startswith("should") else f"is wrong ({wanted})"
    return f"{name} {wanted}; it is {hide_passwords(repr(error['input']))[:80]}."


def _disagreements(task: Task) -> Iterator[tuple[Key, str]]:
    """What is wrong across fields that are each valid alone."""
    spellings = [_spelling(label) for label in task.labels]
    relations = task.kind == "relation"
    if not task.name.strip():
        yield ("name",), "name is empty. It names the task's runs in the store."
    if len(spellings) < (1 if relations else 2):
        needed = (
            "at least one relation" if relations else 'every class, at least two, such as ["ham", "spam"]'
        )
        yield ("labels",), f"labels needs {needed}."
    seen: set[str] = set()
    for label, spelling in zip(task.labels, spellings, strict=True):
        if not spelling:
            yield ("labels",), "labels has an empty name."
        if spelling in seen:
            yield ("labels",), f"labels has {label!r} twice. Letter case and spaces do not tell labels apart."
        if relations and spelling == "none":
            yield ("labels",), "labels lists only the relations. Remove 'none': it is always a class."
        if relations and spelling.endswith(("(e1,e2)", "(e2,e1)")):
            yield ("labels",), f"labels lists relations without a direction. Write {label[:-7]!r} once."
        seen.add(spelling)
    if task.symmetric and not relations:
        yield ("symmetric",), 'symmetric is for relations. Remove it, or set kind = "relation".'
    for label in task.symmetric:
        if _spelling(label) not in seen:
            yield (
                ("symmetric",),
                f"symmetric has {label!r}, which is not in labels. {suggest(label, task.labels)}",
            )
    yield from _balance_problems(task, seen | ({"none"} if relations else set()))


def _balance_problems(task: Task, spellings: set[str]) -> Iterator[tuple[Key, str]]:
    for label, share in task.class_balance.items():
        key = ("class_balance", label)
        if _spelling(label) not in spellings:
            yield key, f"class_balance has {label!r}, which is not in labels. {suggest(label, task.labels)}"
        if not 0 < share < 1:
            yield key, f"class_balance gives {label!r} {share:g}. A share lies between 0 and 1: 2% is 0.02."
    total, complete = sum(task.class_balance.values()), len(task.class_balance) == len(spellings)
    if complete and abs(total - 1) > 0.02:
        yield (
            ("class_balance",),
            f"class_balance gives every class a share, and they sum to {total:g}, not 1.",
        )
    if not complete and total >= 1:
        yield (
            ("class_balance",),
            f"class_balance sums to {total:g}, which leaves nothing for the other classes.",
        )
