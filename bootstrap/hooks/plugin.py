"""One loaded plugin: its hooks, checked, and its settings, validated."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from typing import Any

from pluggy import PluginManager
from pydantic import BaseModel, ValidationError

from bootstrap.core.errors import InputError, suggest
from bootstrap.hooks import specs
from bootstrap.hooks.blame import describe

BUILT_IN = "built-in"
HOOKS = tuple(name for name, value in vars(specs).items() if hasattr(value, "bootstrap_spec"))


@dataclass(frozen=True)
class Plugin:
    name: str
    module: object
    origin: str = BUILT_IN
    """A file's path, or the name of the distribution that installed it."""
    version: str | None = None
    fingerprint: str = ""
    """Changes when its code does."""
    settings: BaseModel | None = None

    @cached_property
    def _manager(self) -> PluginManager:
        # A manager for each plugin: each gets its own settings, and every result has a known author.
        manager = PluginManager("bootstrap")
        manager.add_hookspecs(specs)
        for attribute, value in vars(self.module).items():
            if (options := manager.parse_hookimpl_opts(self.module, attribute)) is not None:
                self._check_hook(options.get("specname") or attribute, value)
                if options.get("wrapper") or options.get("hookwrapper"):
                    raise InputError(
                        f"Plugin {self.name!r}: {attribute}() must be a plain hook, not a wrapper."
                    )
            elif attribute in HOOKS and callable(value):
                raise InputError(f"Plugin {self.name!r}: put @bootstrap.hookimpl above {attribute}().")
        manager.register(self.module, self.name)
        return manager

    def _check_hook(self, hook: str, implementation: Any) -> None:
        if hook not in HOOKS:
            raise InputError(f"Plugin {self.name!r}: there is no hook {hook!r}. {suggest(hook, HOOKS)}")
        offered = signature(getattr(specs, hook)).parameters
        for name, parameter in signature(implementation).parameters.items():
            # pluggy passes nothing to an argument that has a default or is keyword-only.
            plain = parameter.default is parameter.empty and parameter.kind is parameter.POSITIONAL_OR_KEYWORD
            if name not in offered or not plain:
                raise InputError(
                    f"Plugin {self.name!r}: {hook}() cannot take {str(parameter)!r}. "
                    f"Its arguments, without defaults, may be: {', '.join(offered)}."
                )

    @cached_property
    def hooks(self) -> tuple[str, ...]:
        counts = {hook: len(getattr(self._manager.hook, hook).get_hookimpls()) for hook in HOOKS}
        if repeated := [hook for hook, count in counts.items() if count > 1]:
            raise InputError(f"Plugin {self.name!r} implements {repeated[0]}() twice. Join them in one.")
        return tuple(hook for hook, count in counts.items() if count)

    def call(self, hook: str, **arguments: object) -> Any:
        """What the hook returns, or None where the plugin does not have it."""
        try:
            for result in getattr(self._manager.hook, hook)(settings=self.settings, **arguments):
                return list(result) if hasattr(result, "__next__") else result
        except InputError as error:
            raise InputError(f"Plugin {self.name!r}: {error}") from error
        except Exception as error:
            raise InputError(f"Plugin {self.name!r} failed in {hook}(): {describe(error)}") from error
        return None


def validate_settings(name: str, module: object, given: Mapping[str, Any]) -> BaseModel | None:
    """Check ``[plugin.NAME]`` against the plugin's ``Settings`` model."""
    model = getattr(module, "Settings", None)
    if not (isinstance(model, type) and issubclass(model, BaseModel)):
        if given:
            raise InputError(f"Plugin {name!r} takes no settings. Remove [plugin.{name}] from the task file.")
        return None
    known = [field.alias or key for key, field in model.model_fields.items()]
    for key in given:
        if key not in known and model.model_config.get("extra") != "allow":
            raise InputError(f"plugin.{name}.{key} is not a setting of that plugin. {suggest(key, known)}")
    try:
        return model.model_validate(given)
    except ValidationError as error:
        faults = (".".join(map(str, ("plugin", name, *e["loc"]))) + f": {e['msg']}." for e in error.errors())
        raise InputError(" ".join(faults)) from None
