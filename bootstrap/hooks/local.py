"""Imports a plugin that is a file beside the task."""

import linecache
import sys
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from threading import RLock
from types import ModuleType
from typing import Any

from bootstrap.core.hashing import digest

_IMPORTING = RLock()
_CACHED: Any = type(lru_cache(len))


def import_file(path: Path) -> tuple[ModuleType, str]:
    """Run the file afresh. Return its module, and a hash of it and of the neighbours that it imports.

    None of them stays in ``sys.modules``. So an edit always takes effect, two tasks can each have a
    ``helpers.py``, and cloudpickle sends their code to workers that do not have the files.
    """
    source, folder = path.read_bytes(), path.resolve().parent
    module = ModuleType(f"bootstrap_local_{path.stem}")
    module.__file__ = str(path.resolve())
    linecache.checkcache(module.__file__)
    with _IMPORTING:
        known = set(sys.modules)
        sys.modules[module.__name__] = module
        sys.path.append(str(folder))
        # Bytecode is trusted by size and whole seconds, which would miss a quick edit.
        wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            exec(compile(source, module.__file__, "exec", dont_inherit=True), vars(module))
        finally:
            sys.dont_write_bytecode = wrote_bytecode
            sys.path.reverse()
            sys.path.remove(str(folder))
            sys.path.reverse()
            sys.modules.pop(module.__name__, None)
            neighbours = _forget_neighbours(set(sys.modules) - known, folder)
    _let_caches_travel(module)
    return module, digest(source, [file.read_bytes() for file in neighbours])


def _let_caches_travel(module: ModuleType) -> None:
    """A function under ``functools.cache`` is pickled by name, which a worker could not import."""
    for value in vars(module).values():
        if type(value) is _CACHED and value.__module__ == module.__name__:
            recipe = _cache_again, (value.__wrapped__, value.cache_parameters())
            vars(value)["__reduce_ex__"] = lambda protocol, recipe=recipe: recipe


def _cache_again(function: Callable[..., object], parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)


def _forget_neighbours(imported: set[str], folder: Path) -> list[Path]:
    files = {
        name: Path(file) for name in sorted(imported) if (file := vars(sys.modules[name]).get("__file__"))
    }
    tops = {
        name for name, file in files.items() if file in (folder / f"{name}.py", folder / name / "__init__.py")
    }
    own = [name for name in files if name.partition(".")[0] in tops]
    for name in own:
        _let_caches_travel(sys.modules.pop(name))
    return [files[name] for name in own]
