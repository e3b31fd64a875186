"""A MkDocs hook that writes the reference pages from the code."""

import inspect
import json
from typing import get_args

import typer
from mkdocs.structure.files import File
from pydantic import BaseModel

import bootstrap
from bootstrap.cli.app import app


def on_files(files, config):
    for name, lines in {"settings": settings, "commands": commands, "python": python}.items():
        files.append(File.generated(config, f"reference/{name}.md", content="\n".join(lines())))
    return files


def settings(section=bootstrap.Task, title="# Settings"):
    yield from (title, "", "| Key | Default | Means |", "|---|---|---|")
    inner = {}
    for name, field in section.model_fields.items():
        kind = next(iter(get_args(field.annotation)), field.annotation)
        if inspect.isclass(kind) and issubclass(kind, BaseModel):
            inner[f"## `[{name}]`" if kind is field.annotation else f"## `[[{name}]]`"] = kind
        elif not field.exclude:
            default = "required" if field.is_required() else field.get_default(call_default_factory=True)
            shown = default if field.is_required() else "" if default is None else f"`{json.dumps(default)}`"
            yield f"| `{name}` | {shown} | {' '.join((field.description or '').split())} |"
    for heading, kind in inner.items():
        yield ""
        yield from settings(kind, heading)


def commands(command=None, parent=None, name="bootstrap"):
    command = command or typer.main.get_command(app)
    context = command.context_class(command, parent=parent, info_name=name, terminal_width=100)
    yield f"## {context.command_path}" if parent else "# Commands"
    yield from ("", "```text", command.get_help(context), "```", "")
    for inner_name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, context, inner_name)


def python():
    yield "# Python"
    for name in bootstrap.__all__:
        yield from described(f"## bootstrap.{name}", name, value := getattr(bootstrap, name))
        if inspect.isclass(value) and not issubclass(value, BaseModel | Exception | tuple):
            for member, found in inspect.getmembers(
                value, lambda x: inspect.isroutine(x) or hasattr(x, "fget")
            ):
                if not member.startswith("_"):
                    yield from described(f"### {name}.{member}", member, found)


def described(heading, name, value):
    yield from ("", heading, "")
    if inspect.isfunction(value):
        yield from ("```python", f"{name}{inspect.signature(value)}", "```", "")
    text, _, example = (inspect.getdoc(value) or "").partition(">>>")
    yield from (text, "```pycon", f">>>{example}", "```") if example else (text,)
