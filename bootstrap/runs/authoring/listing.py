"""Which plugins there are, and whether each of them loads."""

from dataclasses import dataclass
from pathlib import Path

from bootstrap.core.errors import InputError
from bootstrap.core.settings.task import Task
from bootstrap.hooks.loading import import_plugin, installed_plugins
from bootstrap.hooks.plugin import BUILT_IN, Plugin
from bootstrap.runs.wiring import plugins_for


@dataclass(frozen=True)
class PluginEntry:
    name: str
    origin: str | None
    version: str | None = None
    hooks: tuple[str, ...] = ()
    error: str | None = None


def list_plugins(task: Task | None = None) -> list[PluginEntry]:
    """The built-in and installed plugins, then the others that a task names."""
    entries = [
        _entry(plugin) for plugin in plugins_for(Task.model_construct(name="", kind="text", labels=[])).loaded
    ]
    installed = installed_plugins()
    for reference in dict.fromkeys([*installed, *(task.plugins if task else ())]):
        try:
            entries.append(_entry(import_plugin(reference, task.folder if task else Path())))
        except InputError as error:
            source = installed[reference].dist if reference in installed else None
            origin, version = (source.name, source.version) if source else (None, None)
            entries.append(PluginEntry(reference, origin, version, error=str(error)))
    return entries


def _entry(plugin: Plugin) -> PluginEntry:
    name = plugin.name.split(".")[1] if plugin.origin == BUILT_IN else plugin.name
    return PluginEntry(name, plugin.origin, plugin.version, plugin.hooks)
