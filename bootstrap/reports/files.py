"""A report's folder: the page, its Markdown and JSON, and DeepDive's calibration files."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from bootstrap.core.hashing import digest
from bootstrap.evaluation.buckets import ClassCalibration
from bootstrap.evaluation.metrics import Record
from bootstrap.evaluation.report import Report
from bootstrap.reports.document import Document
from bootstrap.reports.html import render_page
from bootstrap.reports.markdown import render_markdown
from bootstrap.reports.plots import calibration_panels, picture

_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\ud800-\udfff]|^[. -]|[. ]$')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_MOST_BYTES = 120


def write_folder(folder: Path, name: str, values: Record, document: Document) -> Path:
    """Write ``NAME.html``, ``.md`` and ``.json``, and a report's ``calibration/``. Returns the page."""
    texts = {
        "html": render_page(document),
        "md": render_markdown(document),
        "json": values.model_dump_json(indent=2),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for suffix, text in texts.items():
        (folder / f"{name}.{suffix}").write_text(text, "utf-8")
    if isinstance(values, Report):
        (folder / "calibration").mkdir(exist_ok=True)
        stems = file_stems(table.label for table in values.calibration)
        for stem, table in zip(stems, values.calibration, strict=True):
            image = picture(calibration_panels(table.buckets), "png", table.label)
            (folder / "calibration" / f"{stem}.tsv").write_bytes(_tsv(table).encode())
            (folder / "calibration" / f"{stem}.png").write_bytes(image)
    return folder / f"{name}.html"


def file_stems(labels: Iterable[str]) -> list[str]:
    """Names that every file system takes and keeps apart, even one that ignores letter case.

    >>> file_stems(["is-a(e1,e2)", "a/b", "CON"])
    ['is-a(e1,e2)', 'a_b', '_CON']
    """
    stems: dict[str, str] = {}
    for label in labels:
        stem = (
            _UNSAFE.sub("_", unicodedata.normalize("NFC", label))
            .encode()[:_MOST_BYTES]
            .decode(errors="ignore")
        )
        stem = f"_{stem}" if _DEVICE.match(stem) else stem
        stem = f"{stem}-{digest(label)[:8]}" if stem.casefold() in stems else stem
        stems[stem.casefold()] = stem
    return list(stems.values())


def _tsv(table: ClassCalibration) -> str:
    return "".join(
        f"{b.bucket_from:.2f}\t{b.bucket_to:.2f}\t{b.num_predictions}\t{b.num_true}\t{b.num_false}\n"
        for b in table.buckets
    )
