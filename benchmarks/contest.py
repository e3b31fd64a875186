"""One piece of work, done by us and by Snorkel."""

from typing import NamedTuple


class Row(NamedTuple):
    work: str
    rows: int
    ours: float
    peer: float


def print_rows(rows):
    print(f"{'Work':48}{'Rows':>10}{'Ours':>10}{'Snorkel':>10}{'Ratio':>8}")
    for row in rows:
        print(f"{row.work:48}{row.rows:>10,}{row.ours:>10.4f}{row.peer:>10.4f}{row.peer / row.ours:>7.1f}x")
