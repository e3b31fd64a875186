"""The form in which texts are compared."""

import unicodedata


def fold(text: str) -> str:
    """Drop differences of letter case, spacing, ligatures and accent encoding.

    >>> fold("  Heavy\\nRAIN ")
    'heavy rain'
    """
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
