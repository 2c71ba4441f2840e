"""What Slurm and PBS each need in a job script."""

from __future__ import annotations

import contextlib
import dataclasses
import shlex
import subprocess
from collections.abc import Callable

from overlap_scale.site import Site, cpus_per_rank, place


def slurm_head(site: Site, ranks: int) -> list[str]:
    share = place(site, ranks)
    options = [
        f"--job-name=overlap-scale-{ranks}",
        f"--output=ranks-{ranks}.%j.log",
        f"--nodes={share.nodes}",
        f"--ntasks={ranks}",
        f"--ntasks-per-node={share.ranks}",
        f"--time={site['time']}",
    ]
    cpus = cpus_per_rank(site)
    named = {"account": site["account"], "partition": site["partition"], "cpus-per-task": cpus}
    options += [f"--{option}={value}" for option, value in named.items() if value]
    if site["exclusive"] == "yes":
        options.append("--exclusive")
    if share.gpus:  # --gpus-per-task would isolate each rank's GPU, and break peer access
        options.append(f"--gpus-per-node={share.gpus}")
    if share.gpus and site["exclusive"] == "yes":  # in Slurm 22.05 it shows other jobs' GPUs too
        options.append("--gpu-bind=none")
    lines = [*directives("#SBATCH", options, site), "set -e", "export SLURM_KILL_BAD_EXIT=1"]
    if cpus:  # srun of Slurm 22.05 does not inherit it
        lines.append(f"export SRUN_CPUS_PER_TASK={cpus}")
    return lines


def srun(mpiexec: str) -> str:
    """An MPI that comes with Hydra, as MPICH does, forms one job only through PMI."""
    with contextlib.suppress(OSError, ValueError, subprocess.SubprocessError):
        command = [*shlex.split(mpiexec)[:1], "--version"]
        asked = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=10)
        if b"HYDRA" in asked.stdout:
            return "srun --mpi=pmi2"
    return "srun"


def pbs_head(site: Site, ranks: int) -> list[str]:
    share = place(site, ranks)
    gpus = f":ngpus={share.gpus}" if share.gpus else ""
    options = [
        f"-N overlap-{ranks}",
        "-j oe",
        f"-l select={share.nodes}:ncpus={share.cpus}:mpiprocs={share.ranks}{gpus}",
        f"-l place=scatter{':excl' if site['exclusive'] == 'yes' else ''}",
        f"-l walltime={site['time']}",
    ]
    named = {"A": "account", "q": "partition"}
    options += [f"-{option} {site[name]}" for option, name in named.items() if site[name]]
    lines = [*directives("#PBS", options, site), "set -e"]
    if cpus_per_rank(site) > 1:  # Open MPI 4 and 5 would bind each rank to one of its cores
        lines.append("export OMPI_MCA_hwloc_base_binding_policy=none")
        lines.append("export PRTE_MCA_hwloc_default_binding_policy=none")
    return lines


def directives(mark: str, options: list[str], site: Site) -> list[str]:
    own = [line.strip().removeprefix(mark).strip() for line in site["directive"].splitlines()]
    return [f"{mark} {option}" for option in (*options, *own) if option]


@dataclasses.dataclass(frozen=True)
class Scheduler:
    name: str
    submit: str
    launcher: Callable[[str], str]  # from the MPI's own
    head: Callable[[Site, int], list[str]]
    log: str = ""  # submit.sh's option for the log of the job $ranks


# Slurm reads the log's whole path as a pattern, the working folder included.
SLURM = Scheduler(
    "slurm", "sbatch", srun, slurm_head, '--output="${PWD//%/%%}/ranks-$ranks.%j.log" '
)
PBS = Scheduler("pbs", "qsub", str, pbs_head)
