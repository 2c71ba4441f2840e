"""The job scripts on a real Slurm of one node, which this test starts in a private folder."""

import getpass
import ipaddress
import os
import shutil
import socket
import subprocess

from programs import await_that, need
from scale_support import AWKWARD, ScaleTest

PATH = f"{os.environ['PATH']}:/usr/sbin"
MPIEXEC = os.environ["MPIEXEC"]
TOOLS = ("munged", "slurmctld", "slurmd", "sbatch", "srun", "squeue", "sinfo", "scancel")
# The node claims more than it may have. Its GPUs are two devices that any machine has.
CONFIGURATION = """ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=4 Gres=gpu:2
PartitionName=main Nodes=node Default=YES
"""
# Each rank notes the GPUs that it sees (all, with no variable) and five words, and runs the rest.
WITNESS = """#!/bin/sh
printf '%s|' "${CUDA_VISIBLE_DEVICES-0,1}" "$1" "$2" "$3" "$4" "$5" >"seen-$6-$$"
shift 6
exec "$@"
"""


def free_ports():
    with socket.socket() as first, socket.socket() as second:
        for each in (first, second):
            each.bind(("127.0.0.1", 0))
        return first.getsockname()[1], second.getsockname()[1]


def host_is_loopback():
    """Slurm listens on the address of the host's name."""
    try:
        return ipaddress.ip_address(socket.gethostbyname(socket.gethostname())).is_loopback
    except OSError:
        return False


need(all(shutil.which(tool, path=PATH) for tool in TOOLS), "Slurm and munge")
need(host_is_loopback(), "a host whose name means 127.0.0.1")


class Slurm(ScaleTest):
    def call(self, *command):
        done = subprocess.run(command, env=self.env, capture_output=True, timeout=100, check=False)
        assert done.returncode == 0, done.stderr.decode() + self.logs()
        return done.stdout.decode()

    def logs(self):
        paths = (*self.folder.glob("*.log"), *self.out.glob("jobs/*.log"))
        return "".join(path.read_text(errors="replace")[-3000:] for path in paths)

    def serve(self, *command):
        with (self.folder / f"{command[0]}.log").open("w") as log:
            daemon = subprocess.Popen(command, env=self.env, stdout=log, stderr=log)
        self.addCleanup(daemon.wait)
        self.addCleanup(daemon.terminate)

    def await_no_jobs(self):
        await_that(lambda: not self.call("squeue", "--noheader"), pause=0.5)

    def setUp(self):
        super().setUp()
        folder, key = self.folder, self.folder / "munge.key"
        own = ("SLURM", "SBATCH", "SRUN", "SQUEUE", "SINFO", "SCANCEL", "CUDA_VISIBLE")
        self.env = {name: v for name, v in self.env.items() if not name.startswith(own)}
        self.env.update(PATH=PATH, SLURM_CONF=f"{folder}/slurm.conf")
        host, user = socket.gethostname().partition(".")[0], getpass.getuser()
        text = CONFIGURATION.format(folder=folder, host=host, user=user, ports=free_ports())
        (folder / "slurm.conf").write_text(text)
        gpus = (f"Name=gpu File=/dev/{name}\n" for name in ("null", "zero"))
        (folder / "gres.conf").write_text("".join(gpus))
        key.touch(0o600)
        key.write_bytes(os.urandom(128))
        files = (f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed"))
        # --force, as only this user may enter the folder.
        self.serve("munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
        await_that((folder / "munge.socket").exists)
        self.serve("slurmctld", "-D")
        self.serve("slurmd", "-D", "-N", "node")
        await_that(lambda: self.call("sinfo", "--noheader", "-o%t") == "idle\n", pause=0.2)
        self.addCleanup(self.await_no_jobs)
        self.addCleanup(self.call, "scancel", "--partition=main")

    def test_jobs_make_a_study(self):
        self.out = self.folder / "a %j 'study'"
        self.script("witness", WITNESS)
        study = "jobs --slurm --strong --ranks 1,2 --repeats 0 --timeout 100"
        site = "--gpus-per-node 2 --cpus-per-rank 2 --partition main --time 00:05:00"
        app = (os.path.abspath("apps/overlap-jacobi"), "--size", "64", "--steps", "4")
        words = [*study.split(), *site.split()]
        if "Open" in self.call(MPIEXEC.split()[0], "--version"):  # its srun needs a matching PMIx
            words += ["--launcher", MPIEXEC]
        self.scale(words, "./witness", *AWKWARD, "{ranks}", *app, env={"MPIEXEC": MPIEXEC})
        self.call(self.out / "jobs/submit.sh")
        self.await_no_jobs()
        assert (self.out / "results.csv").exists(), self.logs()
        assert self.cells("status ranks py") == ["ok 1 1", "ok 2 2"], self.logs()
        assert "the checksums of 2 runs agree" in self.logs()
        seen = [os.fsdecode(path.read_bytes()) for path in self.folder.glob("seen-2-*")]
        assert seen == ["|".join(("0,1", *AWKWARD, ""))] * 2
