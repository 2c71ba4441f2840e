"""overlap-info: its report, each of its findings, and that it notices wrong values and hangs."""

import json
import os
import re
import socket
import subprocess
from pathlib import Path

from app_support import AppTest, launch
from programs import QUICK_CC, SOURCE

MOCKED = ("sh", "-c", 'shift; exec tests/apps/info/mocked_info "$@"', "sh")
AUTOMATIC = {"OVERLAP_DEVICE": ""}
LONG_MESSAGE = 8 << 20  # both rows, as two ranks have one peer
MISCOMPILE = (
    """for word; do case $word in *.c) sed -i 's/u(1, -1)/-u(1, -1)/' "$word" ;; esac; done"""
)


def codes(report, kind):
    """Whether the tests' ranks have a core each depends on the machine."""
    return sorted(one["code"] for one in report[kind] if one["code"] != "shared-cores")


def messages(report):
    return "\n".join(one["message"] for one in report["errors"] + report["warnings"])


def column(report, key):
    return [row[key] for row in report["transports"]]


class Info(AppTest):
    app = "overlap-info"

    def run_info(self, ranks, *words, status=0, wrapper=(), **env):
        """Variables of the mock pick the program that has it."""
        mocked = any(name.startswith("MOCK_") for name in env)
        if "MOCK_GPUS" in env:
            env = {**AUTOMATIC, **env}
        env = {**QUICK_CC, **env}
        done = launch(
            ranks,
            *words,
            app=self.app,
            env=env,
            wrapper=MOCKED if mocked else wrapper,
            status=status,
        )
        return done

    def expect(self, ranks, *words, errors=(), warnings=(), **settings):
        done = self.run_info(ranks, "--json", *words, status=int(bool(errors)), **settings)
        report = json.loads(done.stdout)
        assert codes(report, "errors") == list(errors), done.stdout
        assert codes(report, "warnings") == list(warnings), done.stdout
        assert report["fit"] == (not errors)
        for one in report["errors"] + report["warnings"]:
            assert one["message"] and one["remedy"]
        return report


class Reports(Info):
    def test_three_ranks_on_one_core_are_listed_checked_and_warned_of(self):
        core = str(min(os.sched_getaffinity(0)))
        kept = self.folder / "report.json"
        odd = {"NCCL_ODD": 'a"\\\n\udcff', "OVERLAP_REPORT": str(kept), "OVERLAP_LAYOUT": "1x1x3"}
        report = self.expect(3, wrapper=("taskset", "-c", core), **odd)
        assert [one["code"] for one in report["warnings"]] == ["shared-cores"]
        assert [report[key] for key in ("ranks", "nodes", "gpus")] == [3, 1, 0]
        places = [(p["rank"], p["host"], p["cores"], p["threads"]) for p in report["places"]]
        assert places == [(r, socket.gethostname(), core, 1) for r in range(3)]
        assert column(report, "status") == ["ok"] + ["skipped"] * 4
        cpu = report["transports"][0]
        assert [cpu[key] for key in ("ring", "exchange", "rule")] == ["ok"] * 3
        assert cpu["shared"] and cpu["latency_us"] > 0 and cpu["bandwidth_gb_s"] > 0
        assert report["variables"]["NCCL_ODD"] == 'a"\\\n\ufffd'
        assert not kept.exists()
        config = Path("Makefile").read_text()
        for name, source in (("hdf5", "hdf5/absent.c"), ("png", "png/absent.c")):
            absent = re.search(rf"^am__append_\d+ = lib/io/{source}", config, re.MULTILINE)
            assert (report["build"][name] is None) == bool(absent)

    def test_one_rank_without_a_gpu_is_fit_but_not_strictly(self):
        hidden = {**AUTOMATIC, "CUDA_VISIBLE_DEVICES": ""}
        text = self.run_info(None, "--strict", status=1, **hidden).stdout
        for words in (
            "  CUDA_VISIBLE_DEVICES=\n",
            "1 rank on 1 host, with 0 GPUs",
            "in loop-back",
            "cpu, mpi            ok: ring, exchange, rule; latency ",
            "gpu, nccl           unavailable: no GPU can be used",
            "gets: cpu, mpi.",
            "Warning [no-gpu]",
            "\nFit: 0 errors, 1 warning.\n",
        ):
            assert text.count(words) == 1, text
        assert "meaningless" not in text and "Note" not in text

    def test_a_gpu_for_each_rank_means_nccl_even_if_peer_is_faster(self):
        report = self.expect(2, MOCK_GPUS="01", MOCK_SLOW="nccl,nccl")
        assert column(report, "transport") == ["mpi", "mpi", "nccl", "mpi", "peer"]
        assert column(report, "status") == ["ok", "ok", "ok", "unavailable", "ok"]
        assert column(report, "load") == ["untried"] * 4 + ["ok"]
        (note,) = report["notes"]
        assert note["message"].startswith("peer is faster: ")
        assert "OVERLAP_TRANSPORT=peer" in note["remedy"]
        assert column(report, "shared")[1:3] == [False, False]
        assert (report["gpus"], report["chosen"]["transport"]) == (2, "nccl")
        assert [p["gpu_bus"][6] for p in report["places"]] == ["0", "1"]

    def test_thousands_of_ranks_take_a_few_lines(self):
        brief, whole, data = (
            subprocess.check_output(["tests/apps/info/large_job", form], text=True)
            for form in ("brief", "all", "json")
        )
        assert len(brief.splitlines()) < 45
        for words in (
            "4096 ranks on 512 hosts, with 4092 GPUs",
            "and 4080 more",
            "501 hosts (n000, ..., n501): 8 ranks, 8 threads a rank, 8 GPUs",
            "1 host (n007): 8 ranks, 8 threads a rank, 4 GPUs",
            "4 hosts of other kinds",
            "the 8 on n007 share 4",
        ):
            assert words in brief
        assert whole.count("GPU at 0000") == 4096
        assert len(json.loads(data)["places"]) == 4096

    def test_help_and_bad_options(self):
        assert self.run_info(None, "--help").stdout.count("Usage: ") == 1
        self.assert_refused("unknown option '--jsno'", "--jsno")
        self.assert_refused("from 0.1 to 86400", "--timeout", 0, ranks=None)

    def test_the_manual_has_every_finding_and_every_variable_is_known(self):
        code = "".join(path.read_text() for path in (SOURCE / "apps/info").glob("*.c"))
        found = re.findall(r'(?:ERROR|WARNING|NOTE),\s+"([a-z-]+)"|give_up\("([a-z-]+)"', code)
        manual = (SOURCE / "docs/troubleshooting.md").read_text()
        listed = re.findall(r"^\| `([a-z-]+)` \| (?:Error|Warning|Note)", manual, re.MULTILINE)
        assert {"".join(pair) for pair in found} == set(listed)
        table = (SOURCE / "docs/environment.md").read_text()
        names = set(re.findall(r"`OVERLAP_([A-Z_]+)`", table))
        assert names - set(re.findall(r'PREFIX "([A-Z_]+)"', code)) == set()


class Findings(Info):
    def test_ranks_that_share_a_gpu_get_no_meaningful_times(self):
        text = self.run_info(2, MOCK_GPUS="00").stdout
        assert re.search(r"gpu, mpi +ok: .*\(meaningless: ranks share", text)
        assert re.search(r"\[shared-gpus\]: .* share 1; .*\n  Remedy: start one rank for", text)
        assert re.search(r"gpu, peer +ok: ring, exchange, rule, load; .*\(meaningless", text)
        assert "no-nccl" not in text

    def test_only_some_ranks_have_a_gpu(self):
        report = self.expect(2, errors=("cannot-start", "missing-gpus"), MOCK_GPUS="0-")
        assert [p["model"] for p in report["places"]] == ["Mock GPU", None]
        assert "1 of 2 ranks have no GPU, first rank 1" in messages(report)

    def test_no_nccl(self):
        report = self.expect(None, warnings=("no-nccl",), MOCK_GPUS="0", MOCK_NCCL="absent")
        assert (column(report, "load")[4], report["notes"]) == ("ok", [])
        assert report["chosen"] == {"device": "gpu", "transport": "mpi", "gpu_aware": False}

    def test_an_nccl_that_fails(self):
        broken = {"MOCK_GPUS": "0", "MOCK_NCCL": "fails", "MOCK_PEER": "absent"}
        self.expect(None, errors=("cannot-start", "failed-check"), **broken)

    def test_isolated_gpus_and_mixed_versions_with_nccl_ruled_out(self):
        machine = {"MOCK_GPUS": "01", "MOCK_VISIBLE": "1", "MOCK_NCCL": "mixed"}
        warnings = ("isolated-gpus", "mixed-versions")
        report = self.expect(2, "--transport=mpi", warnings=warnings, **machine)
        assert column(report, "status")[1:] == ["ok", "skipped", "unavailable", "skipped"]

    def test_no_compiler_and_no_cache(self):
        self.folder.chmod(0o777)
        broken = {"OVERLAP_CC": "/no/cc", "OVERLAP_CACHE_DIR": str(self.folder)}
        report = self.expect(None, errors=("no-compiler",), warnings=("no-cache",), **broken)
        assert (column(report, "status")[0], column(report, "rule")[0]) == ("ok", "unavailable")
        assert "/no/cc" in messages(report)
        assert str(self.folder) in messages(report)

    def test_nothing_is_tuned_and_a_cached_rule_does_not_hide_a_lost_compiler(self):
        compiler = self.folder / "cc"
        compiler.symlink_to(QUICK_CC["OVERLAP_CC"])
        env = {"OVERLAP_CC": str(compiler), "OVERLAP_CACHE_DIR": str(self.folder / "cache")}
        self.expect(None, MOCK_NOTHING="", OVERLAP_TUNE="600", **env)  # the mock fills the cache
        assert len(list((self.folder / "cache").iterdir())) == 2, "a rule's kernels, and no trials"
        compiler.unlink()
        self.expect(None, errors=("no-compiler",), **env)

    def test_variables_that_reach_only_the_first_rank(self):
        script = '[ "${PMI_RANK:-$PMIX_RANK}" != 0 ] || export NCCL_ODD=1 OVERLAP_FUSE=1; exec "$@"'
        found = {"errors": ("bad-variable",), "warnings": ("missing-variable",)}
        report = self.expect(2, wrapper=("sh", "-c", script, "sh"), **found)
        assert re.search("disagree on the fuse depth(?s:.*)rank 1 .*: NCCL_ODD", messages(report))
        assert column(report, "rule")[0] == "ok"

    def test_every_bad_variable_is_named_and_the_checks_go_on(self):
        bad = dict.fromkeys(("OVERLAP_THREADS", "OVERLAP_TIMEOUT", "OVERLAP_TIMERS"), "x")
        bad |= {"OVERLAP_FUSE": "0", "OVERLAP_LAYOUT": "2x2", "OVERLAP_TRANSPORT": "ib"}
        bad |= {"OVERLAP_TUNE": "-1"}
        suspect = {"OVERLAP_DEVISE": "gpu", "OVERLAP_DELAY": "1", "OVERLAP_SIMULATE": "8"}
        warnings = ("simulation", "simulation", "unknown-variable")
        report = self.expect(None, errors=["bad-variable"] * 7, warnings=warnings, **bad, **suspect)
        for name, value in (bad | suspect).items():
            assert name in messages(report)
            assert report["variables"][name] == value
        assert column(report, "rule")[0] == "ok"

    def test_the_wrong_launcher_is_reported_once(self):
        job = {"PMI_SIZE": "3", "PMI_RANK": "2"}
        assert self.run_info(None, **job).stdout == ""
        report = self.expect(None, errors=("wrong-launcher",), **job | {"PMI_RANK": "0"})
        assert column(report, "status")[0] == "ok"
        second = self.run_info(None, status=1, PALS_RANKID="1")
        assert (second.stdout, second.stderr.count("PALS_RANKID")) == ("", 1)


class Peer(Info):
    def test_a_slower_peer_is_not_recommended_and_a_note_is_no_fault(self):
        for slow, verdict, advice in (
            ("peer,peer", "nccl is faster: ", "keep to nccl"),
            ("nccl,peer", "peer is faster for short rows, and nccl", "time your own program"),
        ):
            text = self.run_info(None, "--strict", MOCK_GPUS="0", MOCK_SLOW=slow).stdout
            assert f"Note [faster-transport]: in loop-back, over no real link, {verdict}" in text
            assert f"  Advice: {advice}" in text

    def test_times_on_a_shared_gpu_recommend_nothing(self):
        machine = {"MOCK_GPUS": "00", "MOCK_NCCL": "shares", "MOCK_SLOW": "nccl,nccl"}
        report = self.expect(2, warnings=("shared-gpus",), **machine)
        assert column(report, "status")[2::2] == ["ok", "ok"]
        assert report["notes"] == []

    def test_its_absence_is_a_note_unless_it_is_asked_for(self):
        machine = {"MOCK_GPUS": "0", "MOCK_PEER": "absent"}
        (note,) = self.expect(None, "--strict", **machine)["notes"]
        assert note["code"] == "no-peer" and "cannot map each other" in note["message"]
        self.expect(None, "--transport=peer", errors=("cannot-start",), **machine)

    def test_insisting_on_nccl_leaves_it_untried(self):
        report = self.expect(None, "--transport=nccl", MOCK_GPUS="0")
        assert (column(report, "status")[4], report["notes"]) == ("skipped", [])

    def expect_noticed(self, ranks, words, **machine):
        report = self.expect(ranks, errors=("failed-check",), MOCK_GPUS="012"[:ranks], **machine)
        peer = report["transports"][4]
        assert [peer[key] for key in ("status", "rule", "load")] == ["failed", "ok", "failed"]
        assert words in messages(report)
        assert report["notes"] == []

    def test_a_wrong_bit_in_a_late_one_sided_exchange(self):
        self.expect_noticed(3, "rank 2: an exchange of 56 bytes with rank 1", MOCK_SPOIL="56,45")

    def test_a_wrong_bit_in_a_large_two_sided_exchange(self):
        self.expect_noticed(2, "1120000 bytes with rank 1", MOCK_SPOIL="2240000,20")

    def test_a_sum_that_is_stale(self):
        self.expect_noticed(1, "gpu, peer: a sum gave", MOCK_PEER="miscounts")


class Faults(Info):
    def expect_noticed(self, spoil, check, words):
        report = self.expect(2, errors=("failed-check",), MOCK_SPOIL=spoil)
        assert [column(report, key)[0] for key in ("status", check)] == ["failed"] * 2
        assert column(report, "bandwidth_gb_s")[0] is None
        assert words in messages(report)

    def test_a_wrong_bit_in_the_last_step_of_the_ring(self):
        self.expect_noticed("8,2", "ring", "the ring's step from rank 1")

    def test_a_wrong_bit_at_the_end_of_long_messages_after_the_first(self):
        self.expect_noticed(f"{LONG_MESSAGE},2", "exchange", "4194304 bytes with rank 1")

    def test_a_miscompiled_rule(self):
        env = self.compiler(MISCOMPILE)
        report = self.expect(None, errors=("failed-check",), OVERLAP_FUSE="1", **env)
        assert "a rule gave" in messages(report)

    def test_a_transport_that_hangs_leaves_a_whole_object(self):
        report = self.expect(2, errors=("timeout",), MOCK_GPUS="01", MOCK_NCCL="hangs")
        assert column(report, "status") == ["ok", "ok", "unfinished", "untried", "untried"]
        assert (report["finished"], report["gpus"]) == (False, 2)
        assert "(gpu, nccl): rank 0 waited" in messages(report)

    def test_a_signal_leaves_the_text_so_far(self):
        text = self.run_info(None, status=1, MOCK_GPUS="0", MOCK_NCCL="signal").stdout
        assert re.search(r"gpu, mpi +ok: .*\n  gpu, nccl +NCCL logs to stdout\nunfinished\n", text)
        assert "[interrupted]: while connecting (gpu, nccl): stopped by SIGTERM" in text
        assert "NOT FIT" in text

    def test_an_mpi_that_never_starts(self):
        report = self.expect(None, "--timeout", 0.1, errors=("timeout",), MOCK_MUTE="init")
        assert "while starting MPI" in messages(report)
        assert (report["ranks"], report["places"]) == (None, [])
