"""Gathers a task's labeling functions from its plugins, its rules and the caller, and names them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from bootstrap.core.errors import InputError
from bootstrap.core.hashing import digest
from bootstrap.core.nlp import pipeline_version
from bootstrap.core.protocols import Revoter
from bootstrap.core.settings.labeling import RuleSettings
from bootstrap.hooks.loading import Plugins, load_plugin
from bootstrap.hooks.plugin import BUILT_IN, Plugin
from bootstrap.labeling.functions import Function, labeling_function
from bootstrap.labeling.patterns import token_pattern
from bootstrap.labeling.rules import keywords, regex

AnyFunction = Function | Revoter


def gather(plugins: Plugins, given: Iterable[object] = ()) -> list[AnyFunction]:
    """Every function, sorted by name. Where two sources use one name, each is called ``SOURCE.NAME``."""
    task, converter = plugins.task, Converter(plugins)
    found = [(plugin, f) for plugin in plugins.loaded for f in converter.of_plugin(plugin)]
    found += [(Plugin("task", None, "rules"), _from_settings(rule)) for rule in task.rules]
    found += [(Plugin("python", None, "caller"), converter.convert(f)) for f in _once(given)]
    uses = Counter(name for _, name in {(source.name, f.name) for source, f in found})
    named: dict[str, AnyFunction] = {}
    for source, function in found:
        if isinstance(function, Function):
            function = _with_source(function, source, plugins)
            if uses[function.name] > 1 and source.origin != BUILT_IN:
                function = replace(function, name=f"{source.name}.{function.name}")
        if named.setdefault(function.name, function) is not function:
            raise InputError(f"Two labeling functions are called {function.name!r}. Rename one.")
    return [named[name] for name in sorted(named)]


def with_cache_key(function: Function, plugins: Plugins, *source: object) -> Function:
    if function.version is None:
        return function
    task = plugins.task
    context = task.name, task.classes.vote_names, pipeline_version(task.nlp.pipeline), task.plugin
    return replace(function, cache_key=digest(function.name, function.version, context, source))


def _with_source(function: Function, source: Plugin, plugins: Plugins) -> Function:
    function = with_cache_key(function, plugins, source.name, source.origin)
    return replace(function, plugin=source.name) if source.module else function


class Converter:
    """Recognises labeling functions, asking plugins about those of other libraries."""

    def __init__(self, plugins: Plugins) -> None:
        self._plugins = plugins

    def convert(self, value: Any) -> AnyFunction:
        """Something that was given as a function. A bare one needs no decorator."""
        return self._recognise(value) or labeling_function(value)

    def of_plugin(self, plugin: Plugin) -> list[AnyFunction]:
        if "labeling_functions" not in plugin.hooks:
            values = _once(_top_level(plugin.module))
            functions = [function for value in values if (function := self._recognise(value))]
            if not functions and not plugin.hooks:
                raise InputError(
                    f"Plugin {plugin.name!r} has no labeling function and no hook. "
                    "Put @bootstrap.labeling_function above each function that votes."
                )
            return functions
        returned = plugin.call("labeling_functions", task=self._plugins.task) or ()
        try:
            return [self.convert(value) for value in _once(returned)]
        except (InputError, TypeError) as error:
            raise InputError(
                f"Plugin {plugin.name!r}: labeling_functions() must return a list of functions. {error}"
            ) from error

    def _recognise(self, value: object) -> AnyFunction | None:
        if isinstance(value, Function | Revoter):
            return None if isinstance(value, type) else value
        adapters = [plugin for plugin in self._plugins.loaded if "adapt_function" in plugin.hooks]
        # Passing a Snorkel function says as much as naming the plugin would.
        if any(base.__module__.startswith("snorkel.labeling") for base in type(value).__mro__):
            adapters.append(self._snorkel)
        for plugin in adapters:
            if isinstance(
                made := plugin.call("adapt_function", function=value, task=self._plugins.task), Function
            ):
                return made
        return None

    @cached_property
    def _snorkel(self) -> Plugin:
        return load_plugin("snorkel", self._plugins.task)


def _once(values: Iterable[object]) -> list[object]:
    return list({id(value): value for value in values}.values())


def _top_level(module: object) -> Iterator[object]:
    for name, value in vars(module).items():
        if not name.startswith("_"):
            yield from filter(callable, value if isinstance(value, list | tuple) else [value])


def _from_settings(rule: RuleSettings) -> Function:
    if rule.tokens is not None:
        return token_pattern(rule.name, rule.tokens, rule.label, on=rule.on)
    if rule.regex is not None:
        return regex(rule.name, rule.regex, rule.label, on=rule.on, ignore_case=bool(rule.ignore_case))
    return keywords(
        rule.name, rule.keywords or (), rule.label, on=rule.on, ignore_case=rule.ignore_case is not False
    )
