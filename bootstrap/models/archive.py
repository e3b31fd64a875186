"""Writes a tree of dataclasses, mappings, lists and arrays as JSON beside plain arrays. No pickle."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from io import BytesIO
from typing import Any

import numpy as np


def dumps(root: object) -> bytes:
    arrays: dict[str, Any] = {}

    def describe(value: object) -> object:
        if isinstance(value, np.ndarray):
            arrays[name := f"a{len(arrays)}"] = value
            return {"array": name}
        if is_dataclass(value):
            return {
                "type": type(value).__name__,
                "fields": describe({f.name: getattr(value, f.name) for f in fields(value)}),
            }
        if isinstance(value, Mapping):
            return {"items": {key: describe(item) for key, item in value.items()}}
        if isinstance(value, list | tuple):
            return [item if isinstance(item, str) else describe(item) for item in value]
        return value

    tree = np.frombuffer(json.dumps(describe(root)).encode(), np.uint8)
    np.savez(buffer := BytesIO(), allow_pickle=False, tree=tree, **arrays)
    return buffer.getvalue()


def loads(data: bytes, types: Iterable[type]) -> Any:
    """Only the listed types are ever built."""
    named = {known.__name__: known for known in types}
    with np.load(BytesIO(data)) as arrays:

        def build(node: Any) -> Any:
            if isinstance(node, list):
                return tuple(item if isinstance(item, str) else build(item) for item in node)
            if not isinstance(node, dict):
                return node
            if "array" in node:
                return arrays[node["array"]]
            if "items" in node:
                return {key: build(item) for key, item in node["items"].items()}
            return named[node["type"]](**build(node["fields"]))

        return build(json.loads(arrays["tree"].tobytes()))
