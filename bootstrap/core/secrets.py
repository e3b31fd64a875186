"""Keeps database passwords out of what is shown and stored."""

import re
from typing import Any

HIDDEN = "***"
# A password runs to the last `@` of its URL, since people do not escape the ones inside it.
_IN_URL = re.compile(r"(://[^\s:/]{0,200}:)\S{1,1000}(?=@)")
_IN_QUERY = re.compile(r"((?:[?&;]|%3B)(?:ssl)?(?:password|passwd|pwd)(?:=|%3D))[^\s&;'\"]+", re.IGNORECASE)


def hide_passwords(text: str) -> str:
    """Mask the password of each URL in a text.

    >>> hide_passwords("postgresql://ada:p@ss@db/main and mysql://db/x?password=abc&a=1")
    'postgresql://ada:***@db/main and mysql://db/x?password=***&a=1'
    """
    return _IN_QUERY.sub(rf"\1{HIDDEN}", _IN_URL.sub(rf"\1{HIDDEN}", text))


def without_passwords(settings: Any) -> Any:
    """A copy of nested settings with passwords masked. Rules stay whole: a pattern may look like a URL."""
    if isinstance(settings, dict):
        return {
            key: HIDDEN if key == "password" else value if key == "rules" else without_passwords(value)
            for key, value in settings.items()
        }
    if isinstance(settings, list):
        return [without_passwords(value) for value in settings]
    return hide_passwords(settings) if isinstance(settings, str) else settings
