"""The forms in which texts are compared and counts are told."""

import unicodedata


def fold(text: str) -> str:
    """Drop differences of letter case, spacing, ligatures and accent encoding.

    >>> fold("  Heavy\\nRAIN ")
    'heavy rain'
    """
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """
    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
