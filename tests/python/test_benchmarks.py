"""The benchmarks that are written in Python, on small grids."""

import json
import os

import pytest
from python_support import assert_clean, run
from runner import SOURCE

BENCH = SOURCE / "apps/bench"


def rows_of(script, *words):
    done = run(0, BENCH / script, "--json", *words, PYTHONDONTWRITEBYTECODE="1")
    assert_clean(done)
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_features_are_sorted_by_their_share_of_the_limit():
    features = ["probes", "dot", "write", "exchange"]
    rows = rows_of("wide.py", "--sizes", 40, "--features", *features)
    timed = sorted((row["feature"], row["through"]) for row in rows)
    assert timed == sorted((name, way) for name in features for way in ("C", "Python"))
    shares = [row["share"] for row in rows]
    assert shares == sorted(shares) and shares[0] > 0


@pytest.mark.skipif(os.environ.get("TEST_QUICK") == "1", reason="it compiles forty rules")
def test_every_feature_runs():
    assert len({row["feature"] for row in rows_of("wide.py", "--sizes", 40)}) > 30


def test_a_drawn_rule_is_timed_at_each_depth():
    (row,) = rows_of("choices.py", "--rules", 1, "--seed", 2, "--size", 64)
    tried = [rate[:3] for rate in row["rates"]]
    assert row["auto"] in tried and row["unfused"] == [1, 0, 0]
    assert {1, 2, 4, 8} <= {depth for depth, _, _ in tried}


def test_calls_are_timed_beside_scipy_and_texts():
    words = (
        "--sizes",
        20,
        "--modes",
        "wrap",
        "--schemes",
        "yee",
        "--scheme-size",
        20,
        "--steps",
        1,
    )
    rows = rows_of("python_calls.py", "--device", "cpu", "--seconds", 0, *words)
    assert [row["call"] for row in rows if row["x_first"] == 1] == ["correlate", "text"]
