"""What overlap-scale's report says and would draw. This needs no matplotlib."""

import dataclasses
import itertools
import re
import unittest

from report_support import PREDICTED, SUM, Page, failure, run, runs

# isort: split
from overlap_scale.report.charts import MOST_LINES, plan_charts
from overlap_scale.report.notices import find_notices
from overlap_scale.report.page import Figure, make_page
from overlap_scale.report.scales import rank_scale, value_scale
from overlap_scale.report.scaling import sort_by_kind
from overlap_scale.results import KINDS, REQUIRED, Row

PHASES = {
    "timers": True,
    "pack_seconds": 0.5,
    "interior_seconds": 3.0,
    "wait_seconds": 0.0,
    "hidden": 0.75,
}


def charts(**folders):
    return {chart.name: chart for kind in sort_by_kind(folders) for chart in plan_charts(kind)}


def curves(chart):
    return {
        line.label: {mark.ranks: round(mark.value.median, 9) for mark in line.marks}
        for line in chart.lines
    }


def speedups(**folders):
    return list(curves(charts(**folders)["strong-speedup"]).values())


def notices(level, **folders):
    found = find_notices(sort_by_kind(folders))
    return " ".join(" ".join([n.headline, n.text, *n.items]) for n in found if n.level == level)


def page(**folders):
    kinds, files = sort_by_kind(folders), {"png": b"", "pdf": b""}
    figures = {kind: [Figure(chart, files) for chart in plan_charts(kind)] for kind in kinds}
    return Page(make_page(folders, figures, find_notices(kinds)))


class Arithmetic(unittest.TestCase):
    def test_a_point_is_the_median_of_its_repeats_with_their_range(self):
        found = charts(a=[run(1, t) for t in (7, 8, 30)] + [run(4, t) for t in (2, 16, 4)])
        for name, wanted in (("speedup", (0.5, 2, 4)), ("efficiency", (12.5, 50, 100))):
            assert found[f"strong-{name}"].lines[0].marks[1].value == wanted

    def test_runs_with_timers_give_a_time_only_where_no_other_does(self):
        rows = [run(1, 8), run(1, 80, **PHASES), run(2, 5, **PHASES), failure(2)]
        assert speedups(a=rows) == [{1: 1, 2: 1.6}]
        assert "1 point include the cost of timers" in notices("warning", a=rows)

    def test_times_are_compared_for_a_step_or_else_by_rate_or_else_whole(self):
        assert speedups(a=[run(1, 8), run(2, 8, steps=200)]) == [{1: 1, 2: 2}]
        rows = [run(1, 8, steps=None, gcells_per_s=2), run(2, 8, steps=None, gcells_per_s=3)]
        assert speedups(a=rows) == [{1: 1, 2: 1.5}]
        assert speedups(a=[run(1, 8), run(2, 2, steps=None)]) == [{1: 1, 2: 4}]

    def test_a_weak_study_counts_the_work_that_it_adds(self):
        by_time = runs({1: 8, 4: 10}, study="weak")
        by_rate = [run(n, 9, study="weak", gcells_per_s=rate) for n, rate in ((1, 5), (4, 16))]
        for rows in (by_time, by_rate):
            found = charts(a=rows)
            assert curves(found["weak-speedup"]) == {"measured": {1: 1, 4: 3.2}}
            assert curves(found["weak-efficiency"]) == {"measured": {1: 100, 4: 80}}

    def test_phases_stand_alone_beside_the_time_of_their_own_run(self):
        found = charts(a=[run(2, 1), run(2, 3.2, **PHASES)])
        wanted = {"whole step": {2: 0.032}, "pack": {2: 0.005}, "interior": {2: 0.03}}
        assert curves(found["strong-phases"]) == wanted
        assert curves(found["strong-hidden"]) == {"measured": {2: 75}}
        whole = charts(a=[run(2, 3.2, steps=None, **PHASES)])["strong-phases"]
        assert (whole.y.label, curves(whole)["whole run"]) == ("Seconds", {2: 3.2})


class Baselines(unittest.TestCase):
    def test_the_fewest_ranks_stand_in_for_one_and_the_figure_says_so(self):
        rows = [failure(1), *runs({2: 8, 8: 4})]
        assert speedups(a=rows) == [{2: 2, 8: 4}]
        notes = " ".join(charts(a=rows)["strong-efficiency"].notes)
        assert "time on 2 ranks, taken as ideal" in notes
        assert "failed are left out, on 1 rank." in notes

    def test_each_curve_of_a_sweep_has_its_own(self):
        rows = runs({1: 8, 2: 4}, series="fuse=2") + runs({2: 20, 4: 10}, series="fuse=16")
        assert speedups(a=rows) == [{1: 1, 2: 2}, {2: 2, 4: 4}]

    def test_lone_points_are_compared_with_the_fastest(self):
        rows = [run(4, 4, series="layout=1x4"), run(4, 2, series="layout=2x2")]
        assert speedups(a=rows) == [{4: 2}, {4: 4}]

    def test_a_prediction_rests_on_its_own_single_rank_or_on_a_measured_one(self):
        measured = runs({1: 8, 2: 5})
        own = runs({1: 10, 64: 1}, **PREDICTED)
        assert speedups(a=measured, b=own)[1] == {1: 1, 64: 10}
        program = "/bin/overlap-jacobi --size 64x32 --steps=50"
        late = runs({2: 4, 64: 0.5}, **PREDICTED, steps=50, program=program)
        assert speedups(a=measured, b=late)[1] == {2: 1, 64: 8}
        chart = charts(a=measured, b=late)["strong-speedup"]
        assert "for series 2, series 1's measured time on 1 rank" in chart.notes[0]
        assert [line.label[:3] for line in chart.lines] == ["1: ", "2: "]

    def test_none_comes_from_another_problem_machine_or_a_simulation(self):
        others = ({"nx": 65}, {"type": "f32"}, {"model": "A100"}, {"program": "x"}, PREDICTED)
        for other in others:
            assert speedups(a=runs({2: 8, 4: 5}), b=[run(1, 4, **other)])[0][2] == 2
        assert speedups(a=runs({2: 8, 4: 5}), b=[run(1, 4)])[0][2] == 0.5


class Figures(unittest.TestCase):
    def test_labels_say_what_sets_a_series_apart(self):
        def labels(**folders):
            return list(curves(charts(**folders)["strong-speedup"]))

        assert labels(old=[run(1, 1)], new=[run(1, 2)]) == ["old", "new"]
        assert labels(a=[run(1, 1)], b=[run(1, 1, type="f32")]) == ["f64", "f32"]
        assert labels(a=[run(1, 1, series="fuse=4")], b=[run(1, 1, **PREDICTED)]) == [
            "measured, fuse=4",
            "simulated (5 µs, 25 GB/s)",
        ]
        assert len(labels(a=[run(1, 1), run(1, 1, program="overlap-jacobi -x")])) == 2

    def test_a_weak_study_has_one_size_whatever_its_frame_and_first_layout(self):
        first = run(1, 1, study="weak", px=1, py=1, tile_nx=62, tile_ny=32)
        later = dataclasses.replace(first, ranks=4, nx=250, px=4)
        assert "64\u00d732 a rank" in charts(a=[first], b=[later])["weak-speedup"].subtitle

    def test_every_figure_of_a_simulation_says_so(self):
        found = charts(a=runs({1: 8, 2: 5}, gcells_per_s=1, **PHASES, **PREDICTED))
        assert [c.title for c in found.values()] == ["Strong scaling, simulated"] * 5

    def test_sharing_is_marked_and_such_ranks_are_not_called_gpus(self):
        rows = [run(1, 8), run(2, 8, gpus=1, shared_gpus=True), run(4, 8, shared_cores=True)]
        chart = charts(a=rows)["strong-speedup"]
        assert [mark.shared for mark in chart.lines[0].marks] == [(), ("GPU",), ("core",)]
        assert chart.x_label == "Ranks"
        assert charts(a=rows[:1])["strong-speedup"].x_label == "GPUs"

    def test_many_series_are_spread_over_figures_with_the_same_axes(self):
        names = [f"fuse={k}" for k in range(1, 2 * MOST_LINES + 2)]
        rows = [row for k, name in enumerate(names) for row in runs({1: 9, 2: k + 1}, series=name)]
        found = [chart for name, chart in charts(a=rows[::-1]).items() if "speedup" in name]
        assert [line.label for chart in found for line in chart.lines] == names
        assert [len(chart.lines) for chart in found] == [5, 6, 6]
        assert value_scale(found[0]) == value_scale(found[2])

    def test_axes_hold_every_bar_and_have_a_few_distinct_ticks(self):
        counts = ([1], [1, 2], [3, 5, 7], range(1, 40), range(100, 111), [1, 4096], [2, 10**7])
        for ranks, slope in itertools.product(counts, (-1.5, -1, 0, 1)):
            times = [(n, n**slope * noise) for n in ranks for noise in (1, 1.3)]
            found = charts(a=[run(n, t, gcells_per_s=3 / t, **PHASES) for n, t in times])
            for chart in found.values():
                x, y = rank_scale(chart), value_scale(chart)
                for mark in chart.extent:
                    assert x.low < mark.ranks < x.high
                    assert y.low <= mark.value.low <= mark.value.high < y.high
                for scale in (x, y):
                    assert len(set(scale.ticks.values())) in range(1, 11), scale
                    assert len(set(scale.ticks.values())) == len(scale.ticks)
                if not chart.y.logarithmic:
                    assert y.low == 0 and y.high > 100


class Notices(unittest.TestCase):
    def test_checksums_that_differ_are_named_on_the_page_and_every_figure(self):
        rows = [*runs({1: 8, 2: 4}), run(4, 2, checksum="f" * 16, series="fuse=2", **PHASES)]
        assert re.search(f"{SUM}: .*1 and 2 ranks f+: fuse=2 on 4 ranks", notices("alarm", a=rows))
        assert notices("good", a=rows) == ""
        assert all(chart.alarm for chart in charts(a=rows).values())
        assert page(a=rows).attributes("class")[0] == "notice alarm"

    def test_other_folders_and_weak_studies_may_have_other_checksums(self):
        weak = [run(n, 1, study="weak", checksum=f"{n}" * 16) for n in (1, 2)]
        folders = {"a": runs({1: 8, 2: 4}), "b": [run(1, 8, checksum="f" * 16)], "c": weak}
        assert notices("alarm", **folders) == ""
        assert f"2 runs gave {SUM}" in notices("good", **folders)

    def test_a_checksum_that_is_missing_or_rounded_proves_nothing(self):
        for checksum in ("", "1.23457E+15", "1,23E+015", "123456789012345"):
            rows = runs({1: 8, 2: 4}, checksum=checksum)
            assert notices("good", a=rows) + notices("alarm", a=rows) == ""
            assert "2 runs in a is unchecked" in notices("warning", a=rows)

    def test_a_prediction_is_explained_and_has_no_answer_to_check(self):
        rows = [run(1, 8, **{**PREDICTED, "nodes": 1, "checksum": SUM}), run(2, 4, **PREDICTED)]
        assert "one rank ran each point's tile" in notices("simulated", a=rows)
        assert notices("warning", a=rows) == ""

    def test_real_ranks_with_a_simulated_link_are_checked(self):
        rows = [run(1, 8, simulated=True), run(2, 4, simulated=True, checksum="f" * 16)]
        assert "differ" in notices("alarm", a=rows)
        assert "prediction" not in notices("simulated", a=rows)

    def test_a_change_along_a_series_is_pointed_out(self):
        rows = [run(1, 8, device="cpu", threads=2), run(2, 8, device="cpu", threads=1)]
        assert "threads a rank 2, 1" in notices("warning", a=rows)
        assert "threads a rank" in charts(a=rows)["strong-speedup"].notes[-1]
        assert notices("warning", a=runs({1: 8, 2: 4})) == ""


class Tables(unittest.TestCase):
    def test_they_give_times_settings_versions_commands_and_failures(self):
        facts = {"mpi": "MPICH 4", "started": "2030-01-02T03:04:05Z", "command": "mpiexec go"}
        rows = [run(1, 8, **facts), run(4, 2, fuse=3, **facts), run(4, 3, fuse=4, **facts)]
        found = page(a=[*rows, *[failure(8, error="no room", command="big", log="logs/8")] * 2])
        for row in (
            ["4", "2", "2.500", "2.000", "3.000", "3.20", "80.0%", ""],
            ["8", "0", "", "", "", "", "", "2 runs failed"],
            ["4", "1", "4", "64\xd732", "100", "f64", "3, 4"],
            ["8", "2", "no room", "big", "logs/8.err"],
            ["4", "mpiexec go"],
            ["a", "H100", "MPICH 4", "2030-01-02"],
        ):
            assert row in found.rows
        assert "2 of 5 runs failed" in found.text
        assert "No run had timers" in found.text

    def test_any_cell_may_be_empty_or_zero(self):
        full = run(2, 4, gcells_per_s=1, px=2, py=1, **PHASES)
        for name in set(KINDS) - set(REQUIRED):
            for value in {getattr(Row, name), "" if KINDS[name] == "str" else 0}:
                for kind in ("strong", "weak"):
                    rows = [dataclasses.replace(full, study=kind, ranks=n) for n in (1, 2)]
                    rows[0] = dataclasses.replace(rows[0], **{name: value})
                    assert f"{kind}-speedup" in page(a=rows).attributes("id"), name

    def test_users_text_stays_text(self):
        text = """</title><script>x</script>"'><img src=x>&amp;"""
        names = [name for name, kind in KINDS.items() if kind == "str" and name not in REQUIRED]

        def written(words):
            columns = dict.fromkeys(names, words)
            rows = [run(1, 1, **columns), run(2, 1, **{**columns, "checksum": "a"})]
            return page(**{words: [*rows, failure(4, **columns)], "b": [run(1, 1)]})

        found, plain = written(text), written("x")
        self.assertEqual(*([(tag, list(has)) for tag, has in p.tags] for p in (found, plain)))
        assert ["4", "1", text, text, f"{text}.err"] in found.rows
        assert text in found.attributes("alt")[0]
        assert "a\\x00\\xff" in written("a\0\udcff").text
