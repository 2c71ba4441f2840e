"""overlap-info on real GPUs, however many there are."""

import json

from app_support import AUTOMATIC, ONLY_RANK_0_SEES_A_GPU, AppTest, launch
from programs import for_nccl


class Gpus(AppTest):
    app = "overlap-info"

    def assert_works(self, row):
        assert [row[key] for key in ("status", "ring", "exchange", "rule")] == ["ok"] * 4
        assert row["load"] == ("ok" if row["transport"] == "peer" else "untried")
        assert row["latency_us"] > 0 and row["bandwidth_gb_s"] > 0

    def test_one_rank_tries_each_transport_in_loop_back(self):
        report = self.report(1, env=AUTOMATIC)
        _, mpi, nccl, _, peer = report["transports"]
        for row in mpi, nccl, peer:
            self.assert_works(row)
        assert [note["code"] for note in report["notes"]] == ["faster-transport"]
        assert (report["gpus"], report["chosen"]["transport"]) == (1, "nccl")
        for key in ("model", "gpu_id", "gpu_bus", "visible_gpus", "driver", "nvrtc", "nccl"):
            assert report["places"][0][key], key

    def test_two_ranks_take_two_gpus_if_they_can_and_else_are_warned(self):
        report = self.report(2, env=AUTOMATIC, wrapper=for_nccl(2))
        shared = report["gpus"] == 1
        if report["places"][0]["visible_gpus"] > 1:
            assert not shared
        assert len({place["gpu_id"] for place in report["places"]}) == report["gpus"]
        assert ("shared-gpus" in [one["code"] for one in report["warnings"]]) == shared
        assert report["chosen"]["transport"] == ("mpi" if shared else "nccl")
        _, mpi, nccl, _, peer = report["transports"]
        notes = [note["code"] for note in report["notes"]]
        for row in (mpi, nccl) if "no-peer" in notes else (mpi, nccl, peer):
            self.assert_works(row)
            assert row["shared"] or not shared
        assert not (shared and notes)

    def test_a_rank_without_a_gpu_is_named(self):
        done = launch(
            2, "--json", app=self.app, env=AUTOMATIC, wrapper=ONLY_RANK_0_SEES_A_GPU, status=1
        )
        report = json.loads(done.stdout)
        assert [bool(place["model"]) for place in report["places"]] == [True, False]
        assert report["errors"][0]["code"] == "missing-gpus"
