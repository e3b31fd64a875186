"""Finds the plugins that a task names, and gathers what they provide."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from bootstrap.core.errors import InputError, suggest
from bootstrap.core.hashing import digest
from bootstrap.core.settings.task import Task
from bootstrap.hooks.blame import describe
from bootstrap.hooks.local import import_file
from bootstrap.hooks.plugin import BUILT_IN, Plugin, validate_settings

if TYPE_CHECKING:
    from bootstrap.core.protocols import VoteModelFactory


@dataclass(frozen=True)
class Plugins:
    """The built-in plugins, then a task's own, sorted by name."""

    task: Task
    loaded: tuple[Plugin, ...]

    @property
    def fingerprints(self) -> dict[str, str]:
        """A hash of the code of each plugin that the task names."""
        return {f"plugin {p.name}": p.fingerprint for p in self.loaded if p.origin != BUILT_IN}

    def readers(self) -> dict[str, Any]:
        return self._gather("corpus_readers")

    def finders(self) -> dict[str, Any]:
        return self._gather("candidate_finders")

    def label_model(self, name: str) -> "VoteModelFactory":
        models: dict[str, VoteModelFactory] = self._gather("label_models")
        if name not in models and name in installed_plugins():
            # Naming a plugin's label model names the plugin.
            models = Plugins(self.task, (load_plugin(name, self.task),))._gather("label_models")
        if name not in models:
            raise InputError(f"label_model: there is no label model {name!r}. {suggest(name, models)}")
        return models[name]

    def _gather(self, hook: str) -> dict[str, Any]:
        """A plugin's entry replaces a built-in one of the same name, but never another plugin's."""
        found: dict[str, Any] = {}
        owners: dict[str, Plugin] = {}
        for plugin in self.loaded:
            provided = plugin.call(hook, task=self.task) or {}
            if not isinstance(provided, Mapping):
                raise InputError(f"Plugin {plugin.name!r}: {hook}() must return a dict, keyed by name.")
            for name, value in provided.items():
                if name in owners and owners[name].origin != BUILT_IN:
                    raise InputError(
                        f"Plugins {owners[name].name!r} and {plugin.name!r} both provide {name!r} "
                        f"in {hook}(). Remove one from plugins, or rename what it provides."
                    )
                found[name], owners[name] = value, plugin
        return found


def load_plugins(task: Task, builtins: Iterable[ModuleType] = ()) -> Plugins:
    named: dict[str, Plugin] = {}
    for reference in dict.fromkeys(task.plugins):
        plugin = load_plugin(reference, task)
        if (other := named.setdefault(plugin.name, plugin)).origin != plugin.origin:
            raise InputError(
                f"plugins: {other.origin} and {plugin.origin} are both called {plugin.name!r}. Rename a file."
            )
    for name in task.plugin:
        if name not in named and name not in (task.label_model, "snorkel"):
            raise InputError(
                f"[plugin.{name}] is for a plugin that is not in plugins. {suggest(name, named)}"
            )
    own = (Plugin(module.__name__, module) for module in builtins)
    return Plugins(task, (*own, *(named[name] for name in sorted(named))))


def load_plugin(reference: str, task: Task) -> Plugin:
    """A plugin as a task names it, with its settings from that task."""
    plugin = import_plugin(reference, task.folder)
    settings = validate_settings(plugin.name, plugin.module, task.plugin.get(plugin.name, {}))
    plugin = replace(plugin, settings=settings)
    _ = plugin.hooks  # A wrong hook is reported now, not after the slow steps.
    return plugin


def import_plugin(reference: str, folder: Path) -> Plugin:
    """``reference`` is an installed plugin's name, or the path of a Python file."""
    path = folder / Path(reference).expanduser()
    local = path.suffix.lower() == ".py"
    if local and not path.is_file():
        raise InputError(f"plugins: there is no file {path}. Paths start at the task file's folder.")
    if not local and reference not in (installed := installed_plugins()):
        advice = (
            f'For the local file, write "{reference}.py".'
            if Path(f"{path}.py").is_file()
            else f"{suggest(reference, installed)} Install a plugin with `pip install PACKAGE_OR_FOLDER`."
        )
        raise InputError(f"plugins: {reference!r} is not installed. {advice}")
    try:
        return _import_local(path) if local else _import_installed(installed[reference])
    except InputError as error:
        raise InputError(f"Plugin {reference!r}: {error}") from error
    except (Exception, SystemExit) as error:
        raise InputError(f"Plugin {reference!r} failed on import: {describe(error)}") from error


def installed_plugins() -> dict[str, EntryPoint]:
    return {point.name: point for point in sorted(entry_points(group="bootstrap"), key=lambda p: p.name)}


def _import_local(path: Path) -> Plugin:
    module, fingerprint = import_file(path)
    return Plugin(path.stem, module, str(path.resolve()), None, fingerprint)


def _import_installed(point: EntryPoint) -> Plugin:
    module = point.load()
    origin, version = (point.dist.name, point.dist.version) if point.dist else (point.value, None)
    # An editable install changes its code without changing its version.
    files = [file for folder in getattr(module, "__path__", ()) for file in Path(folder).rglob("*.py")]
    files += [Path(file)] if (file := getattr(module, "__file__", None)) else []
    return Plugin(
        point.name, module, origin, version, digest(version, [f.read_bytes() for f in sorted(files)])
    )
