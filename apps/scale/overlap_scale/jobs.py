"""The command jobs: a batch script for each number of ranks, which calls the command run."""

from __future__ import annotations

import dataclasses
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path

from overlap_scale import ScaleError
from overlap_scale.launcher import forwarded_variables
from overlap_scale.program import own_path
from overlap_scale.site import Site, check_site, format_site, place, read_site, with_defaults
from overlap_scale.store import Store, write_whole
from overlap_scale.study import Study
from overlap_scale.text import by_axes, counted, join, note, quote, say

EXECUTABLE = 0o777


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
    named = {"account": "account", "partition": "partition", "cpus-per-task": "cpus-per-rank"}
    options += [f"--{option}={site[name]}" for option, name in named.items() if site[name]]
    if site["exclusive"] == "yes":
        options.append("--exclusive")
    if share.gpus:  # --gpus-per-task would isolate each rank's GPU, and break peer access
        options += [f"--gpus-per-node={share.gpus}", "--gpu-bind=none"]
    lines = [*directives("#SBATCH", options, site), "set -e", "export SLURM_KILL_BAD_EXIT=1"]
    if site["cpus-per-rank"]:  # srun of Slurm 22.05 does not inherit it
        lines.append(f"export SRUN_CPUS_PER_TASK={site['cpus-per-rank']}")
    return lines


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
    return [*directives("#PBS", options, site), "set -e"]


def directives(mark: str, options: list[str], site: Site) -> list[str]:
    own = [line.strip().removeprefix(mark).strip() for line in site["directive"].splitlines()]
    return [f"{mark} {option}" for option in (*options, *own) if option]


@dataclasses.dataclass(frozen=True)
class Scheduler:
    name: str
    submit: str
    launcher: str
    head: Callable[[Site, int], list[str]]


SLURM = Scheduler("slurm", "sbatch", "srun", slurm_head)
PBS = Scheduler("pbs", "qsub", "mpiexec", pbs_head)


def study_options(study: Study, ranks: int) -> list[str]:
    options = [f"--{study.kind}", f"--ranks={ranks}", f"--repeats={study.repeats}"]
    options += [f"--{name}={','.join(chosen)}" for name, chosen in study.sweeps.items()]
    if study.size and (study.program.size_placeholders or study.program.option("--size") is None):
        options.append(f"--size={by_axes(study.size)}")
    return options if study.timers else [*options, "--no-timers"]


def job_script(study: Study, ranks: int, scheduler: Scheduler, site: Site, more: list[str]) -> str:
    launcher = site["launcher"] or scheduler.launcher
    parts = (
        [sys.executable, str(own_path()), "run"],
        study_options(study, ranks),
        [f"--launcher={launcher}", *more],
        ["--", *study.program.words],
    )
    lines = [
        "#!/bin/bash",
        "# Written from site.ini by overlap-scale jobs. Submitted again, it resumes.",
        *scheduler.head(site, ranks),
        f"cd {quote(Path.cwd())}",
        *(f"export {quote(f'{name}={value}')}" for name, value in forwarded_variables().items()),
        *filter(None, [site["setup"]]),
        "exec " + " \\\n    ".join(map(join, parts)),
    ]
    return "\n".join(lines) + "\n"


def submit_script(names: list[str], scheduler: Scheduler, site_file: Path) -> str:
    digest = hashlib.sha256(site_file.read_bytes()).hexdigest()
    return f"""#!/bin/bash
# Submits the study's jobs. Its arguments go to {scheduler.submit}.
set -e
cd -- "$(dirname -- "$0")"
if [ "$(sha256sum <site.ini)" != '{digest}  -' ]; then
    echo 'site.ini has changed; first repeat the overlap-scale jobs command' >&2
    exit 2
fi
""" + "".join(f'{scheduler.submit} "$@" {name}\n' for name in names)


def write_jobs(
    study: Study,
    store: Store,
    scheduler: Scheduler,
    source: Path | None,
    changes: Site,
    more: list[str],
) -> int:
    """The settings are those of `source`, or else of the last time, with `changes`."""
    store.check(study.identity())
    folder = store.folder / "jobs"
    site_file = folder / "site.ini"
    kept = read_site(site_file) if site_file.exists() else None
    site = with_defaults({**(read_site(source) if source else kept or {}), **changes})
    check_site(site)
    try:
        study.program.find()
    except ScaleError as error:
        note(f"{error}; the site's setup must provide it")
    folder.mkdir(parents=True, exist_ok=True)
    if kept is None or site != with_defaults(kept):
        write_whole(site_file, format_site(site))
    more = [f"--out={store.folder.absolute()}", *more]
    names = {point.ranks: f"ranks-{point.ranks}.{scheduler.name}" for point in study.points()}
    for ranks, name in names.items():
        script = job_script(study, ranks, scheduler, site, more)
        write_whole(folder / name, script, mode=EXECUTABLE)
        share = place(site, ranks)
        say(f"{name}: {counted(share.nodes, 'node')} with {counted(share.gpus, 'GPU')} each")
    submit = folder / "submit.sh"
    write_whole(submit, submit_script(list(names.values()), scheduler, site_file), mode=EXECUTABLE)
    say(f"check {quote(site_file)}, then submit with")
    print(quote(submit))
    return 0
