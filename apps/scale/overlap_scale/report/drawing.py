"""Draws a chart at the width of a paper's column."""

from __future__ import annotations

import io
import math
from typing import Any

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from overlap_scale.report.charts import Chart, Line
from overlap_scale.report.scales import rank_scale, value_scale
from overlap_scale.report.text_fit import FONT, fit

# In points, from the lower left corner of the axes' row. Text extends the figure up and down.
WIDTH, MARGIN = 240, 3
LEFT, RIGHT, HEIGHT = 45, 234, 140
TEXT, SMALL = 8, 7
DPI = 300

# Okabe and Ito's colours but for yellow. Each has its own marker, which tells it apart in grey.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000000", "#56b4e9", "#707070")
MARKERS = ("o", "^", "D", "v", "s", "x", "<", ">")
HALOS = {"GPU": ("o", 11.5), "core": ("s", 9.0)}
STYLE = {
    "font.family": FONT,
    "font.size": TEXT,
    "xtick.labelsize": SMALL,
    "ytick.labelsize": SMALL,
    "axes.labelpad": 2.5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.5,
    "pdf.fonttype": 42,  # publishers refuse Type 3, the default
}

Key = tuple[Artist, str]  # an entry of the legend


def room(indent: float = 0) -> float:
    return (WIDTH - 2 * MARGIN - indent) / SMALL * 0.97


def draw_line(axes: Axes, line: Line) -> Key:
    simulated = line.series.first.simulated
    look: dict[str, Any] = {"color": "#bbbbbb", "linewidth": 3.5, "marker": "o", "markersize": 5}
    if line.style is not None:
        look = {"color": COLOURS[line.style], "linewidth": 1.1, "marker": MARKERS[line.style]}
        look |= {"markersize": 4.2, "markeredgewidth": 0.8}
        if look["marker"] == "x":  # exposed wait, which often lies on top of the transfer
            look["linewidth"] = 0.6
        if simulated:
            look |= {"linestyle": (0, (3.5, 1.8)), "markerfacecolor": "white"}
    # A measurement is drawn over a prediction, and a marker at 0% over the axis.
    look["zorder"] = 1.6 if line.style is None else 3 if simulated else 4
    medians = {mark.ranks: mark.value.median for mark in line.marks}
    ranks = [point.ranks for point in line.series.points if point.done]
    broken = [medians.get(count, math.nan) for count in ranks]  # no line passes over a zero
    (handle,) = axes.plot(ranks, broken, clip_on=False, **look)
    for mark in line.marks:
        if mark.value.low < mark.value.high:
            ends = [mark.value.low, mark.value.high]
            axes.plot([mark.ranks] * 2, ends, "_-", color=look["color"], lw=0.7, ms=5, mew=0.7)
    return handle, fit(line.label, room(26), 3, f" (series {line.series.number})")


def draw_halos(axes: Axes, chart: Chart) -> list[Key]:
    keys: list[Key] = []
    for thing, (marker, size) in HALOS.items():
        marks = [mark for line in chart.lines for mark in line.marks if thing in mark.shared]
        if len({line.series for line in chart.lines}) == 1:  # its phases would be a thicket
            marks = list({mark.ranks: mark for mark in reversed(marks)}.values())
        if marks:
            (handle,) = axes.plot(
                [mark.ranks for mark in marks],
                [mark.value.median for mark in marks],
                marker,
                color="black",
                fillstyle="none",
                markersize=size,
                markeredgewidth=0.6,
                clip_on=False,
                zorder=5,
            )
            keys.append((handle, f"ranks shared a {thing}"))
    return keys


def draw_axes(figure: Figure, chart: Chart) -> list[Key]:
    axes = figure.add_axes((LEFT / WIDTH, 0, (RIGHT - LEFT) / WIDTH, 1))
    x, y = rank_scale(chart), value_scale(chart)
    axes.set_xscale("log")
    axes.set_yscale("log" if chart.y.logarithmic else "linear")
    axes.minorticks_off()
    for axis, scale in ((axes.xaxis, x), (axes.yaxis, y)):
        axis.set_ticks(list(scale.ticks))
        axis.set_ticklabels(list(scale.ticks.values()))
    axes.set(xlim=(x.low, x.high), ylim=(y.low, y.high), xlabel=chart.x_label, ylabel=chart.y.label)
    axes.tick_params(length=2.5, width=0.6, pad=2)
    keys = [draw_line(axes, line) for line in chart.lines]
    if chart.y.ideal:
        ends = (x.low, x.high) if chart.y.ideal == "ranks" else (100, 100)
        ideal = Line2D((x.low, x.high), ends, color="black", linewidth=0.8, linestyle=":")
        keys.append((axes.add_line(ideal), "ideal"))
    return keys + draw_halos(axes, chart)


def add_legend(figure: Figure, keys: list[Key], top: float) -> Artist:
    """With as many columns as fit."""
    for columns in (3, 2, 1):
        legend = figure.legend(
            [handle for handle, _ in keys],
            ["-"] * len(keys),
            loc="upper left",
            bbox_to_anchor=(MARGIN / WIDTH, top / HEIGHT),
            ncol=columns,
            fontsize=SMALL,
            frameon=False,
            borderpad=0,
            borderaxespad=0,
            handlelength=2.8,
            handletextpad=0.6,
            columnspacing=1.2,
        )
        for text, (_, label) in zip(legend.get_texts(), keys):
            text.set_text(label)  # the legend would drop a label that starts with _
        if columns == 1 or extent(figure, legend).x1 <= WIDTH - MARGIN:
            break
        legend.remove()
    return legend


def extent(figure: Figure, artist: Artist) -> Bbox:
    """In points."""
    box = artist.get_window_extent(figure.canvas.get_renderer())  # type: ignore[attr-defined]
    return Bbox(box.get_points() * 72 / figure.dpi)


def compose(chart: Chart) -> tuple[Figure, Bbox]:
    """The figure, and the part of its plane that has ink, in inches."""
    figure = Figure(figsize=(WIDTH / 72, HEIGHT / 72), dpi=DPI)
    FigureCanvasAgg(figure)
    keys = draw_axes(figure, chart)

    def write(text: str, y: float, side: str, **look: Any) -> Bbox:
        return extent(figure, figure.text(MARGIN / WIDTH, y / HEIGHT, text, va=side, **look))

    top = HEIGHT + 4.0
    if chart.subtitle:
        top = write(fit(chart.subtitle, room(), 3), top, "bottom", size=SMALL).y1 + 2
    top = write(chart.title, top, "bottom", weight="bold").y1
    if chart.alarm:
        top = write(chart.alarm, top + 3, "bottom", size=SMALL, weight="bold", color="#b00020").y1
    bottom = extent(figure, add_legend(figure, keys, -29)).y0
    if chart.notes:
        notes = fit(" ".join(chart.notes), room(), 16)
        bottom = write(notes, bottom - 6, "top", size=SMALL, color="#444444").y0
    return figure, Bbox([[0, (bottom - MARGIN) / 72], [WIDTH / 72, (top + MARGIN) / 72]])


def render(chart: Chart) -> dict[str, bytes]:
    """The files' contents by suffix. They depend on neither the date nor a matplotlibrc."""
    title = f"{chart.title}: {chart.y.label}"
    files = {}
    with matplotlib.style.context(["default", STYLE]):
        figure, box = compose(chart)
        for suffix, facts in (("png", {}), ("pdf", {"CreationDate": None})):
            file = io.BytesIO()
            figure.savefig(file, format=suffix, bbox_inches=box, metadata={"Title": title, **facts})
            files[suffix] = file.getvalue()
    return files
