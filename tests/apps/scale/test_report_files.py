"""The files that overlap-scale report writes. A figure is dear, so few are drawn."""

import base64
import contextlib
import io
import os
import re
import unittest
import warnings
from unittest import mock

import pytest
from programs import FolderTest
from report_support import PREDICTED, Page, failure, run, runs

pytest.importorskip("matplotlib")

import matplotlib
import matplotlib.style
from matplotlib.text import Text
from overlap_scale import ScaleError
from overlap_scale.report import drawing, write_report
from overlap_scale.report.charts import plan_charts
from overlap_scale.report.scaling import sort_by_kind
from overlap_scale.results import format_results
from PIL import Image


class Drawing(unittest.TestCase):
    @contextlib.contextmanager
    def composed(self, rows, index=0):
        with matplotlib.style.context(["default", drawing.STYLE]), warnings.catch_warnings():
            warnings.filterwarnings("error", message=".*Glyph")
            yield drawing.compose(plan_charts(sort_by_kind({"a": rows})[0])[index])

    def test_points_bars_sharing_simulation_and_the_ideal_are_on_the_plot(self):
        rows = [run(1, 8), run(2, 4, shared_cores=True), run(2, 12), run(4, 4, shared_gpus=True)]
        with self.composed(rows + runs({1: 8, 64: 1}, **PREDICTED)) as (figure, _):
            (legend,), (axes,) = figure.legends, figure.axes
        drawn = {tuple(map(tuple, line.get_xydata().round(3))): line for line in axes.lines}
        measured, predicted = drawn[(1, 1), (2, 1), (4, 2)], drawn[(1, 1), (64, 8)]
        assert (measured.is_dashed(), predicted.is_dashed()) == (False, True)
        assert measured.get_marker() != predicted.get_marker()
        assert ((2, 0.667), (2, 2)) in drawn
        assert [drawn[at,].get_marker() for at in ((4, 2), (2, 1))] == ["o", "s"]
        assert tuple((round(x, 3),) * 2 for x in axes.get_xlim()) in drawn
        labels = [text.get_text() for text in legend.get_texts()]
        assert labels[2:] == ["ideal", "ranks shared a GPU", "ranks shared a core"]

    def test_no_line_passes_over_a_phase_that_took_no_time(self):
        rows = [run(n, 1, timers=True, pack_seconds=time) for n, time in ((1, 1), (2, 0), (3, 1))]
        with self.composed(rows, -1) as (figure, _):
            assert str(figure.axes[0].lines[1].get_xydata()[:, 1]) == "[0.01  nan 0.01]"

    def test_any_label_is_shown_as_text_within_the_figure(self):
        names = ["_a $x^$ \\$", "日本\x01é", *("W" * 900 + odd + "W" * 900 for odd in "ab")]
        rows = [run(1, 1, series=name, model="$\\frac$ " * 90) for name in names]
        with self.composed(rows) as (figure, box):
            labels = [text.get_text() for text in figure.legends[0].get_texts()]
            for text in figure.texts + figure.legends[0].findobj(Text):
                assert not matplotlib.cbook.is_math_text(text.get_text())
                for corner in drawing.extent(figure, text).get_points():
                    assert box.contains(*(corner / 72)), text
        assert labels[2:4] == ["_a \\$x^\\$ \\\\$", "[U+65E5][U+672C][U+0001]é"]
        assert labels[0] != labels[1]


class Files(FolderTest):
    def study(self, name, rows):
        (self.folder / name).mkdir(parents=True, exist_ok=True)
        (self.folder / name / "results.csv").write_bytes(format_results(rows).encode())
        return self.folder / name

    def undrawn(self, *folders, out=None):
        with mock.patch.object(drawing, "render", return_value={"png": b"", "pdf": b""}):
            return write_report(list(folders), out)

    def test_the_page_holds_its_figures_which_fit_a_paper_whatever_the_users_style(self):
        study = self.study(os.fsdecode(b"a $\xff"), runs({1: 8, 2: 5}, **PREDICTED))
        with matplotlib.rc_context({"text.usetex": True, "pdf.fonttype": 3, "savefig.dpi": 9}):
            path = write_report([study], None)
        assert path == study / "report/report.html"
        page = Page(path.read_text("utf-8"))
        assert page.attributes("id") == ["strong-speedup", "strong-efficiency"]
        assert not {"script", "link"} & {tag for tag, _ in page.tags}
        assert "url(" not in page.text
        for name, *addresses in zip(*map(page.attributes, ("id", "src", "href"))):
            png, pdf = (base64.b64decode(address.split(",")[1]) for address in addresses)
            assert png == path.with_name(f"{name}.png").read_bytes()
            assert pdf == path.with_name(f"{name}.pdf").read_bytes()
            picture = Image.open(io.BytesIO(png))
            assert (picture.width, round(picture.info["dpi"][0])) == (1000, 300)
            assert "simulated" in picture.info["Title"]
            assert re.search(rb"/MediaBox \[ 0 0 240 ", pdf)
            assert b"/FontFile2" in pdf
            assert not re.search(rb"/Type3|/CreationDate", pdf)

    def test_a_new_report_removes_its_old_figures_and_nothing_else(self):
        out = self.undrawn(self.study("a", [run(1, 1)]), out=self.folder / "x/y").parent
        (out / "strong-mine.png").touch()
        page = self.undrawn(self.study("a", [failure(1, error="no room")]), out=out)
        assert sorted(os.listdir(out)) == ["report.html", "strong-mine.png"]
        assert re.search("(?s)every run failed.*no room", page.read_text("utf-8"))

    def test_folders_count_once_and_are_told_apart(self):
        first, second = (self.study(name, [run(1, 1)]) for name in ("x/s", "y/s"))
        page = Page(self.undrawn(first, second, first / "../s").read_text("utf-8"))
        assert "Scaling report: x/s, y/s\n" in page.text

    def test_a_spreadsheets_copy_gives_the_same_page(self):
        study = self.study("a", runs({1: 8.5, 2: 4.25}))
        before = self.undrawn(study).read_bytes()
        table = (study / "results.csv").read_bytes().replace(b",", b";").replace(b".", b",")
        (study / "results.csv").write_bytes(b"\xef\xbb\xbf" + table + b";;;\r\n")
        assert self.undrawn(study).read_bytes() == before

    def test_bad_input_is_explained_and_leaves_the_old_report(self):
        good = self.study("good", [run(1, 1)])
        page = self.undrawn(good)
        before, cut = page.read_bytes(), self.study("cut", runs({1: 8, 2: 4}))
        (cut / "results.csv").write_bytes((cut / "results.csv").read_bytes()[:-70])
        for folder, words in (
            (self.folder / "absent", "cannot read"),
            (self.study("empty", []), "no runs"),
            (self.study("newer", [run(1, 1, format=2)]), "format"),
            (cut, "line 3"),
            (self.study("absurd", [run(1, 1), run(2, 1e-300)]), "seconds is 1e-300 in run 2"),
        ):
            self.assertRaisesRegex(ScaleError, words, self.undrawn, good, folder)
        self.assertRaisesRegex(ScaleError, "another --out", self.undrawn, good, out=page / "x")
        assert page.read_bytes() == before
