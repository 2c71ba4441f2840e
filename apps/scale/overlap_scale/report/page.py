"""The HTML page. It holds its own figures, and has no script."""

from __future__ import annotations

import base64
import html
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from overlap_scale.report import tables
from overlap_scale.report.charts import Chart
from overlap_scale.report.notices import Notice
from overlap_scale.report.scaling import Scaling
from overlap_scale.results import Row
from overlap_scale.text import printable

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
FIGURE = re.compile(r'<figure id="((?:strong|weak)-[a-z]+(?:-\d+)?)">')
CAPTIONS = {
    "speedup": "How many times as fast as one rank the work is done.",
    "efficiency": "The speed-up divided by the ranks.",
    "rate": "Absolute speed. A slow series can scale well, so compare series here.",
    "hidden": "The share of packing, transfer and unpacking that ran beside computation.",
    "phases": "Where the time goes. Exposed wait is the exchange that nothing hid.",
}


class Figure(NamedTuple):
    chart: Chart
    files: dict[str, bytes]


class Markup(str):
    """HTML. Any other string is text, which `tag` escapes."""


def escaped(text: str) -> str:
    if isinstance(text, Markup):
        return text
    return html.escape("\n".join(map(printable, text.splitlines())))


def tag(name: str, *children: str, **attributes: str) -> Markup:
    pairs = "".join(f' {key.rstrip("_")}="{escaped(text)}"' for key, text in attributes.items())
    end = "" if name in ("img", "meta") else f"</{name}>"
    inline = name in ("a", "img", "strong", "td", "th")
    return Markup(f"<{name}{pairs}>{''.join(map(escaped, children))}{end}" + "\n" * (not inline))


def data_address(kind: str, content: bytes) -> Markup:
    return Markup(f"data:{kind};base64,{base64.b64encode(content).decode()}")


def notice_html(notice: Notice) -> Markup:
    items = [tag("ul", *(tag("li", item) for item in notice.items))] if notice.items else []
    text = tag("p", tag("strong", notice.headline), " ", notice.text)
    return tag("div", text, *items, class_=f"notice {notice.level}")


def figure_html(figure: Figure) -> Markup:
    chart, pdf = figure.chart, f"{figure.chart.name}.pdf"
    legend = "; ".join(line.label for line in chart.lines)
    description = f"{chart.title}. {chart.y.label} against {chart.x_label}, for: {legend}"
    link = tag("a", pdf, href=data_address("application/pdf", figure.files["pdf"]), download=pdf)
    return tag(
        "figure",
        tag("img", src=data_address("image/png", figure.files["png"]), alt=description),
        tag("figcaption", CAPTIONS[chart.name.split("-")[1]], " ", link),
        id=chart.name,
    )


def table_html(table: tables.Table, level: str = "h3") -> list[Markup]:
    if not table.parts:
        return []
    kinds = [kind for _, kind in table.headings]

    def row_html(cells: list[str]) -> Markup:
        return tag("tr", *(tag("td", cell, class_=kind) for cell, kind in zip(cells, kinds)))

    def part_html(name: str, rows: list[list[str]]) -> Markup:
        title = tag("tr", tag("th", name, colspan=str(len(kinds)), scope="rowgroup"))
        return tag("tbody", title if name else "", *map(row_html, rows))

    head = tag("tr", *(tag("th", name, class_=kind) for name, kind in table.headings))
    whole = tag("table", tag("thead", head), *(part_html(*part) for part in table.parts))
    explanation = [tag("p", table.explanation)] if table.explanation else []
    return [tag(level, table.title), *explanation, tag("div", whole, class_="scroll", tabindex="0")]


def absences(scaling: Scaling, figures: list[Figure]) -> Iterable[str]:
    drawn = {figure.chart.name.split("-")[1] for figure in figures}
    if not any(series.done for series in scaling.series):
        yield "There is nothing to draw, since every run failed."
    elif "phases" not in drawn:
        yield "No run had timers, so there is no figure of the phases or of the exchange hidden."
    elif "hidden" not in drawn:
        yield "No run could tell how much of the exchange was hidden, so that has no figure."


def scaling_html(scaling: Scaling, figures: list[Figure]) -> Markup:
    def shown(*makers: tables.Maker) -> list[Markup]:
        return [part for make in makers for part in table_html(make(scaling))]

    commands = shown(tables.commands_table)[1:]
    return tag(
        "section",
        tag("h2", scaling.title),
        *(tag("p", text) for text in absences(scaling, figures)),
        tag("div", *map(figure_html, figures), class_="figures"),
        *shown(tables.series_table, tables.points_table, tables.failures_table),
        *shown(tables.phases_table, tables.settings_table),
        tag("details", tag("summary", "Commands"), *commands) if commands else "",
    )


def make_page(
    folders: dict[str, list[Row]], figures: dict[Scaling, list[Figure]], notices: list[Notice]
) -> str:
    simulated = {row.simulated for rows in folders.values() for row in rows}
    origin = "" if not any(simulated) else " (simulated)" if all(simulated) else " (part simulated)"
    title = f"Scaling report{origin}: {', '.join(folders)}"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", **{"http-equiv": "Content-Security-Policy", "content": POLICY}),
        tag("meta", name_="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", Markup(Path(__file__).with_name("page.css").read_text("utf-8"))),
    )
    body = tag(
        "body",
        tag("h1", title),
        *map(notice_html, notices),
        *(scaling_html(scaling, own) for scaling, own in figures.items()),
        *table_html(tables.machines_table(folders), "h2"),
    )
    return "<!DOCTYPE html>\n" + tag("html", head, body, lang="en")
