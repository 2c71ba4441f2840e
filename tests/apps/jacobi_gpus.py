"""What only a GPU shows: the choice of transport, and tiles that take many waves of blocks."""

from app_support import AUTOMATIC, ONLY_RANK_0_SEES_A_GPU, AppTest
from programs import TRANSPORT, wrapper_for

SMALL = ("--size", 200, "--random", 1, "--steps", 150)


class Gpus(AppTest):
    def test_a_gpu_of_its_own_means_nccl_and_a_shared_one_mpi(self):
        one = self.report(1, *SMALL, env=AUTOMATIC)
        assert (one["device"], one["transport"], one["gpus"]) == ("gpu", "nccl", 1)
        shared = {**AUTOMATIC, "OVERLAP_GPU": "0"}
        two = self.report(2, *SMALL, env=shared)
        assert (two["transport"], two["gpus"], two["graph"]) == ("mpi", 1, False)
        assert two["checksum"] == one["checksum"]
        self.assert_refused("share one", *SMALL, "--transport", "nccl", env=shared)
        self.assert_refused("OVERLAP_GPU", *SMALL, env={"OVERLAP_GPU": "999"})

    def test_no_visible_gpu_means_the_cpu_unless_only_some_ranks_lack_one(self):
        hidden = {**AUTOMATIC, "CUDA_VISIBLE_DEVICES": ""}
        assert self.report(2, *SMALL, env=hidden)["device"] == "cpu"
        self.assert_refused("rank 1: no GPU", *SMALL, env=AUTOMATIC, wrapper=ONLY_RANK_0_SEES_A_GPU)

    def test_runs_with_and_without_graphs_give_the_bits_of_the_cpu(self):
        words = (*SMALL, "--tol", 1.0, "--problem", "laplace")
        wanted = self.report(1, *words, "--device", "cpu", "--transport", "mpi")
        for ranks, env in (
            (4, {}),
            (2, {"OVERLAP_GRAPH": "0"}),
            (2, {"NCCL_COMM_BLOCKING": "0"}),
        ):
            got = self.report(ranks, *words, env=env, wrapper=wrapper_for(ranks))
            assert (got["transport"], got["graph"]) == (TRANSPORT, "OVERLAP_GRAPH" not in env)
            for key in ("steps", "residual", "checksum"):
                assert got[key] == wanted[key]

    def test_large_tiles_give_the_bits_of_the_cpu(self):
        for case in (
            ("--problem", "polybench", "--type", "f64"),
            ("--problem", "ring", "--type", "f32", "--tol", 1e-9),
            ("--problem", "laplace", "--type", "f32"),
        ):
            words = (*case, "--size", "16411x8209", "--random", 3, "--steps", 107)
            wanted = self.report(1, *words, "--device", "cpu", "--transport", "mpi")
            for more in (("--loopback",), ("--fuse", 1)):
                got = self.report(1, *words, *more)
                for key in ("residual", "checksum"):
                    assert got[key] == wanted[key]

    def test_a_size_that_cannot_fit_names_its_bytes(self):
        self.assert_refused("but the GPU has", "--size", 2000000, ranks=1)
