"""A cluster's settings, which job scripts are written from."""

from __future__ import annotations

import configparser
import dataclasses
from argparse import ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

from overlap_scale import ScaleError, values
from overlap_scale.text import quote

Site = dict[str, str]

FORMAT = "1"
SECTION = "site"


@dataclasses.dataclass(frozen=True)
class Setting:
    help: str
    default: str = ""
    read: Callable[[str], object] = str
    lines: bool = False


# Schedulers each quote in their own way, so a name may have nothing that needs it.
read_name = values.matching(r"[A-Za-z0-9_][A-Za-z0-9_.,@:+/-]*", "a plain name; use a directive")
read_time = values.matching(r"[0-9]+:[0-5][0-9]:[0-5][0-9]", "a time such as 01:30:00")
SETTINGS = {
    "account": Setting("the project to charge", read=read_name),
    "partition": Setting("Slurm's partition, or the PBS queue", read=read_name),
    "time": Setting("each job's limit, as HH:MM:SS", "00:30:00", read_time),
    "gpus-per-node": Setting("0 on nodes without GPUs", "4", values.count),
    "ranks-per-node": Setting("by default one for each GPU, or else 1", read=values.positive),
    "cpus-per-rank": Setting(
        "by default 2 with GPUs, or else the scheduler's choice", read=values.positive
    ),
    "exclusive": Setting("whole nodes: yes or no", "yes", values.matching("yes|no", "yes or no")),
    "launcher": Setting("by default srun, or the MPI's mpiexec under PBS", read=values.words),
    "directive": Setting("more for the scheduler, a line each, such as --qos=debug", lines=True),
    "setup": Setting("shell commands to run first, such as module load cuda", lines=True),
}


def read_site(path: Path) -> Site:
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(path.read_text("utf-8-sig", "surrogateescape"), str(path))
        site = dict(parser.items(SECTION))
    except configparser.Error as error:
        raise ScaleError(f"{quote(path)}: {' '.join(str(error).split())}") from None
    if site.pop("format", FORMAT) != FORMAT:
        raise ScaleError(f"{quote(path)} has a format other than {FORMAT}, which this reads")
    for name in site.keys() - SETTINGS.keys():
        raise ScaleError(f"{quote(path)}: {name} is no setting; there are {', '.join(SETTINGS)}")
    return site


def with_defaults(given: Site) -> Site:
    return {name: given.get(name, "").strip() or s.default for name, s in SETTINGS.items()}


def check_site(site: Site) -> None:
    for name, value in site.items():
        try:
            if value:
                SETTINGS[name].read(value)
        except ArgumentTypeError as error:
            raise ScaleError(f"the site's {name}: {error}") from None


def format_site(site: Site) -> str:
    lines = [
        "# After a change, repeat the overlap-scale jobs command. Other studies can take this",
        "# file with --site. Indent a value's further lines.",
        f"[{SECTION}]",
        f"format = {FORMAT}",
    ]
    for name, setting in SETTINGS.items():
        value = site[name].replace("\n", "\n    ")
        lines += ["", f"# {setting.help}", f"{name} = {value}".rstrip()]
    return "\n".join(lines) + "\n"


@dataclasses.dataclass(frozen=True)
class Placement:
    """A job's share of the machine. The last three are for each node."""

    nodes: int
    ranks: int
    gpus: int
    cpus: int


def cpus_per_rank(site: Site) -> int:
    """0 leaves it open. Between nodes NCCL has a thread that spins, beside the rank's own."""
    return int(site["cpus-per-rank"] or (2 if int(site["gpus-per-node"]) else 0))


def place(site: Site, ranks: int) -> Placement:
    gpus = int(site["gpus-per-node"])
    nodes = -(-ranks // int(site["ranks-per-node"] or gpus or 1))
    each = -(-ranks // nodes)
    return Placement(nodes, each, min(gpus, each), each * (cpus_per_rank(site) or 1))
