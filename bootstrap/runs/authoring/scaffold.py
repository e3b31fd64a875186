"""Writes a new plugin: a package with an entry point, a function and a test."""

import re
from pathlib import Path
from string import Template

from bootstrap.core.errors import InputError
from bootstrap.hooks.loading import installed_plugins

_PYPROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "$distribution"
version = "0.1.0"
description = "Labeling functions for bootstrap"
readme = "README.md"
requires-python = ">=3.11"
dependencies = ["weak-bootstrap"]

[project.optional-dependencies]
test = ["pytest"]

# A task uses the plugin by this name: plugins = ["$name"]
[project.entry-points.bootstrap]
$name = "$package"

[tool.hatch.build.targets.wheel]
packages = ["$package"]

[tool.pytest.ini_options]
pythonpath = ["."]
"""

_MODULE = '''\
"""Labeling functions."""

from pydantic import BaseModel

import bootstrap


class Settings(BaseModel):
    """What a task may set under [plugin.$name]."""

    words: list[str] = ["because", "caused"]
    label: str | None = None  # by default, the task's first label


@bootstrap.hookimpl
def labeling_functions(task: bootstrap.Task, settings: Settings) -> list[object]:
    label = settings.label or task.labels[0]
    words = {word.casefold() for word in settings.words}

    @bootstrap.labeling_function
    def has_cue_word(x: bootstrap.Candidate) -> str | None:
        """Vote where a cue word occurs: between the mentions, if there are two."""
        text = x.between if x.e1 else x.text
        # None abstains. Silence is not evidence against the label.
        return label if words.intersection(text.casefold().split()) else None

    # Only what is listed here votes. Without this hook, every function at the top level would.
    return [has_cue_word]
'''

_TEST = """\
import bootstrap
from bootstrap.testing import candidate, check_functions

from $package import Settings, labeling_functions

TASK = bootstrap.Task(name="example", kind="relation", labels=["cause"])
STATED = candidate("The <e1>storm</e1> caused <e2>delays</e2>.")
UNSTATED = candidate("The <e1>storm</e1> passed the <e2>coast</e2>.")


def test_only_a_cue_word_gets_a_vote():
    [has_cue_word] = labeling_functions(TASK, Settings())
    assert has_cue_word(STATED) == "cause"
    assert has_cue_word(UNSTATED) is None


def test_the_functions_keep_the_contract():
    check_functions(labeling_functions(TASK, Settings()), [STATED, UNSTATED], labels=TASK.labels)
"""

_README = """\
# $name

Labeling functions for `bootstrap`. They are in `$package/__init__.py`.

```bash
pip install -e ".[test]"
pytest
```

Add `"$name"` to `plugins` in a task file, then see the rows that a function hits:

```bash
bootstrap functions try TASK has_cue_word
```
"""


def write_plugin(folder: Path) -> tuple[str, list[Path]]:
    """Return the plugin's name and its files. Nothing is written if any of them exists."""
    words = re.findall(r"[a-z0-9]+", folder.resolve().name.lower())
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", folder.resolve().name).strip("-_")
    if not words:
        raise InputError(
            f"A plugin is named after its folder, so {folder} needs a letter from a to z in its name."
        )
    if name in installed_plugins():
        raise InputError(f"A plugin called {name!r} is already installed. Choose a folder with another name.")
    package = "_".join(["bootstrap", *words])
    names = {"name": name, "package": package, "distribution": package.replace("_", "-")}
    files = {
        folder / "pyproject.toml": _PYPROJECT,
        folder / "README.md": _README,
        folder / package / "__init__.py": _MODULE,
        folder / "tests" / "test_functions.py": _TEST,
    }
    if existing := [path for path in files if path.exists()]:
        raise InputError(f"{existing[0]} exists, and is left as it is. Choose a new or empty folder.")
    for path, template in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(Template(template).substitute(names), encoding="utf-8")
    return name, list(files)
