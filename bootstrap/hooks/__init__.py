"""Hook specifications and plugin loading."""

from pluggy import HookimplMarker

hookimpl = HookimplMarker("bootstrap")
"""Marks a plugin's function as the hook of the same name."""
