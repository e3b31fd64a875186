"""Errors whose message is meant for the user: what, where and what next."""

from collections.abc import Iterable
from difflib import get_close_matches


class BootstrapError(Exception):
    """The run broke. The message is complete without a traceback."""

    exit_status = 3


class InputError(BootstrapError, ValueError):
    """A file, setting or argument is wrong."""

    exit_status = 2


def suggest(typed: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest known word, or else lists them.

    >>> suggest("treshold", ["threshold", "iterations"])
    "Did you mean 'threshold'?"
    """
    choices = list(known)
    if nearest := get_close_matches(typed, choices, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(choices)}." if choices else "There is none to choose from."
