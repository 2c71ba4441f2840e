"""overlap-scale jobs: the scripts' text, and their bodies under plain bash."""

import os
import subprocess

from programs import need_tools
from scale_support import AWKWARD, MOCK, ScaleTest


class Jobs(ScaleTest):
    def directives(self, name, mark):
        lines = (self.out / "jobs" / name).read_text().splitlines()[2:]
        head = lines[: lines.index("set -e")]
        assert all(line.startswith(f"{mark} ") for line in head), head
        return {line.removeprefix(f"{mark} ") for line in head}

    def shell(self, *command):
        return subprocess.run(command, env=self.env, capture_output=True, text=True, check=False)

    def test_slurm_ranks_see_all_of_their_nodes_gpus(self):
        site = "--account a1 --partition p --cpus-per-rank 8 --directive=--qos=debug"
        self.scale(f"jobs --slurm --weak --ranks 2,16 {site}", "overlap-life")
        common = {"--account=a1", "--partition=p", "--cpus-per-task=8", "--qos=debug"}
        common |= {"--gpu-bind=none", "--exclusive", "--time=00:30:00"}
        for ranks, nodes, each in ((2, 1, 2), (16, 4, 4)):
            own = {f"--nodes={nodes}", f"--ntasks={ranks}", f"--ntasks-per-node={each}"}
            own |= {f"--gpus-per-node={each}", f"--job-name=overlap-scale-{ranks}"}
            own |= {f"--output=ranks-{ranks}.%j.log"}
            assert self.directives(f"ranks-{ranks}.slurm", "#SBATCH") == common | own

    def test_slurm_keeps_other_jobs_gpus_hidden_on_a_shared_node(self):
        self.scale("jobs --slurm --strong --ranks 2 --exclusive no", "overlap-life")
        found = {line for line in self.directives("ranks-2.slurm", "#SBATCH") if "gpu" in line}
        assert found == {"--gpus-per-node=2"}

    def test_pbs_asks_for_whole_nodes(self):
        site = "--account a1 --partition q --cpus-per-rank 8 --gpus-per-node 2 --time 02:00:00"
        self.scale(f"jobs --pbs --strong --ranks 6 {site}", "overlap-life")
        wanted = {"-N overlap-6", "-j oe", "-A a1", "-q q", "-l walltime=02:00:00"}
        wanted |= {"-l select=3:ncpus=16:mpiprocs=2:ngpus=2", "-l place=scatter:excl"}
        assert self.directives("ranks-6.pbs", "#PBS") == wanted

    def test_a_rank_with_a_gpu_gets_two_cores_by_default(self):
        self.scale("jobs --pbs --strong --ranks 8", "overlap-life")
        assert "-l select=2:ncpus=8:mpiprocs=4:ngpus=4" in self.directives("ranks-8.pbs", "#PBS")
        assert "binding_policy=none" in (self.out / "jobs/ranks-8.pbs").read_text()
        self.scale("jobs --slurm --strong --ranks 8", "overlap-life")
        assert "--cpus-per-task=2" in self.directives("ranks-8.slurm", "#SBATCH")

    def test_the_scripts_make_the_study_with_users_text_intact(self):
        self.out = self.folder / os.fsdecode(b"a\n#PBS \xff'$b")
        study = "--weak --ranks 1,2 --size 4x6 --repeats 1 --no-timers --fuse 2 --timeout 200"
        site = ("--launcher", self.env["MPIEXEC"], "--setup", "export OVERLAP_GRAPH=0")
        program = (*MOCK, "{size}", *AWKWARD)
        for scheduler in ("--slurm", "--pbs"):
            words = ["jobs", scheduler, *study.split(), *site]
            self.scale(words, *program, env={"OVERLAP_CACHE_DIR": AWKWARD[1]})
        for name in ("ranks-1.slurm", "ranks-2.pbs"):
            done = self.shell(self.out / "jobs" / name)
            assert done.returncode == 0, done.stderr
        assert [
            (c["ranks"], c["fuse"], c["graph"], c["cache_dir"], *c["words"]) for c in self.calls()
        ] == [(n, "2", "0", AWKWARD[1], f"4x{6 * n}", *AWKWARD) for n in (1, 2)]
        assert "2 done before" in self.scale(f"run {study}", *program, env={"OVERLAP_GRAPH": "0"})

    def test_the_scripts_pass_shellcheck(self):
        need_tools("shellcheck")
        for scheduler in ("--slurm", "--pbs"):
            self.scale(f"jobs {scheduler} --strong --ranks 8", "overlap-life", AWKWARD[3])
        names = ("ranks-8.slurm", "ranks-8.pbs", "submit.sh")
        done = self.shell("shellcheck", *(self.out / "jobs" / name for name in names))
        assert done.returncode == 0, done.stdout

    def test_the_site_is_kept_in_one_file(self):
        jobs, file = "jobs --slurm --strong --ranks 8", self.out / "jobs/site.ini"
        self.scale(f"{jobs} --account a1", "overlap-life")
        edited = file.read_text().replace("gpus-per-node = 4", "# ours\ngpus-per-node = 8")
        file.write_text(edited)
        stale = self.shell(self.out / "jobs/submit.sh")
        assert stale.returncode == 2
        assert "site.ini has changed" in stale.stderr
        for more in ("", f"--site {file}"):
            self.scale(f"{jobs} {more}", "overlap-life")
            wanted = {"--account=a1", "--nodes=1", "--gpus-per-node=8"}
            assert wanted < self.directives("ranks-8.slurm", "#SBATCH")
            self.out = self.folder / "another"
        assert file.read_text() == edited

    def test_a_bad_site_is_refused(self):
        for cause, text in (
            ("a plain name", "[site]\naccount = a\n --exclusive"),
            ("a time such as", "[site]\ntime = soon"),
            ("gpus is no setting", "[site]\ngpus = 4"),
            ("no closing quotation", "[site]\nlauncher = srun '"),
            ("a format other than 1", "[site]\nformat = 2"),
            ("no section headers", "account = a"),
        ):
            (self.folder / "site.ini").write_text(text)
            said = self.scale("jobs --pbs --strong --ranks 2 --site site.ini", "true", status=2)
            assert cause in said
        self.out = self.folder / "a\\b"
        assert "backslash" in self.scale("jobs --slurm --strong --ranks 2", "true", status=2)
        assert not self.out.exists()
