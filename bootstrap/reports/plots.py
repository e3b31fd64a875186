"""Plots, each drawn on one pair of axes. matplotlib is imported only when one is saved."""

import warnings
from collections.abc import Mapping, Sequence
from io import BytesIO
from itertools import cycle
from typing import TYPE_CHECKING, Literal

from bootstrap.evaluation.buckets import Bucket
from bootstrap.evaluation.metrics import Figure
from bootstrap.evaluation.scorers import Scorer
from bootstrap.reports.document import Plot
from bootstrap.reports.terminal import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLOURS = "#2563b0", "#d9730d", "#2a8a5f", "#8a56ac", "#c23b4e", "#6b7685"
INK, FAINT = "#3d4652", "#e3e7ec"
_STYLES = "o-", "s--", "^:"
"""Lines that coincide stay visible."""
_PANEL = 3.7, 2.8


def lines(
    title: str,
    xlabel: str,
    series: Mapping[str, Sequence[Figure | float | None]],
    start: int = 0,
    top: float | None = 1,
) -> Plot:
    """Figures that have intervals get a band. Undefined ones leave a gap."""

    def draw(axes: "Axes") -> None:
        for (name, points), colour, style in zip(series.items(), cycle(COLOURS), cycle(_STYLES)):
            figures = [p if isinstance(p, Figure) else Figure(value=p) for p in points]
            places = range(start, start + len(figures))
            axes.plot(
                places,
                [_or_gap(f.value) for f in figures],
                style,
                color=colour,
                ms=4,
                label=name,
                clip_on=False,
            )
            if any(f.interval for f in figures):
                low, high = ([_or_gap(f.interval and f.interval[end]) for f in figures] for end in (0, 1))
                axes.fill_between(places, low, high, color=colour, alpha=0.12, linewidth=0)
        axes.set(xlabel=xlabel, ylim=(0, top))
        axes.locator_params("x", integer=True, min_n_ticks=1, nbins=6)
        if len(series) > 1:
            _legend(axes)

    return Plot(title, draw)


def precision_recall(title: str, scorers: Mapping[str, Scorer]) -> Plot:
    """A dot marks each curve's cut-off."""

    def draw(axes: "Axes") -> None:
        for (name, scorer), colour in zip(scorers.items(), cycle(COLOURS)):
            recalls, precisions = [p.recall for p in scorer.curve], [p.precision for p in scorer.curve]
            axes.plot(recalls, precisions, color=colour, label=name, clip_on=False)
            cut = scorer.at_cutoff
            axes.plot(
                _or_gap(cut.recall.value), _or_gap(cut.precision.value), "o", color=colour, clip_on=False
            )
        reach = max((point.recall for scorer in scorers.values() for point in scorer.curve), default=1)
        axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, min(1, reach * 1.25)), ylim=(0, 1))
        if len(scorers) > 1:
            _legend(axes)

    return Plot(title, draw)


def calibration_panels(buckets: Sequence[Bucket]) -> list[Plot]:
    """DeepDive's three panels; without a holdout, only the last."""
    centres = [(b.bucket_from + b.bucket_to) / 2 for b in buckets]

    def accuracy(axes: "Axes") -> None:
        axes.plot([0, 1], [0, 1], "--", color=COLOURS[-1], linewidth=1)
        for centre, bucket in zip(centres, buckets, strict=True):
            if bucket.accuracy.interval:
                axes.plot(
                    [centre] * 2,
                    bucket.accuracy.interval,
                    color=COLOURS[0],
                    alpha=0.25,
                    linewidth=4,
                    solid_capstyle="butt",
                )
        axes.plot(
            centres, [_or_gap(b.accuracy.value) for b in buckets], "o-", color=COLOURS[0], ms=5, clip_on=False
        )
        axes.set(xlabel="Probability", ylabel="Share true", xlim=(0, 1), ylim=(0, 1))

    def histogram(title: str, counts: Sequence[int]) -> Plot:
        def draw(axes: "Axes") -> None:
            bars = axes.bar(centres, counts, 0.088, color=COLOURS[0])
            axes.bar_label(bars, [_short(count) for count in counts], fontsize=7.5, color=INK, padding=1)
            axes.set(xlabel="Probability", ylabel="Rows", xlim=(0, 1), ylim=(0, max(*counts, 1) * 1.12))
            axes.locator_params("y", integer=True, nbins=5)
            axes.yaxis.set_major_formatter(lambda count, _: _short(count) or "0")

        return Plot(title, draw)

    held = [b.num_true + b.num_false for b in buckets]
    on_holdout = [Plot("Accuracy by bucket", accuracy), histogram("Predictions on the holdout", held)]
    return [
        *(on_holdout if any(held) else ()),
        histogram("Predictions on all rows", [b.num_predictions for b in buckets]),
    ]


def picture(plots: Sequence[Plot], form: Literal["png", "svg"], title: str | None = None) -> bytes:
    """The plots side by side. With a ``title``, each has its own drawn too."""
    from matplotlib.figure import Figure as Canvas

    width, height = _PANEL[0] * len(plots), _PANEL[1] + (0.6 if title else 0)
    canvas = Canvas((width, height), dpi=130)
    # Fixed margins: a layout engine would triple the time.
    for at, plot in enumerate(plots):
        axes = canvas.add_axes(((at * _PANEL[0] + 0.62) / width, 0.5 / height, 2.92 / width, 2.18 / height))
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color(COLOURS[-1])
        axes.tick_params(labelsize=9, colors=INK, length=0, pad=5)
        axes.set_axisbelow(True)
        axes.grid(axis="y", color=FAINT)
        for axis in axes.xaxis, axes.yaxis:
            axis.label.set(color=INK, fontsize=9.5)
        plot.draw(axes)
        if title:
            axes.set_title(plot.title, fontsize=10, color=INK)
    if title:
        canvas.suptitle(printable(title), fontweight="bold", parse_math=False)
    with BytesIO() as file, warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "Glyph|Matplotlib currently"
        )  # A label in a script that the font lacks.
        canvas.savefig(file, format=form, metadata={"Date": None} if form == "svg" else None)
        return file.getvalue()


def _legend(axes: "Axes") -> None:
    axes.legend(fontsize=8.5, labelcolor=INK, edgecolor="none", framealpha=0.7)


def _or_gap(value: float | None) -> float:
    return float("nan") if value is None else value


def _short(count: float) -> str:
    return f"{count / 1000:.0f}k" if count >= 10_000 else f"{count:.0f}" if count else ""
