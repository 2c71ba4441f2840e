"""The command jobs: a batch script for each number of ranks, which calls the command run."""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Iterable
from pathlib import Path

from overlap_scale import ScaleError
from overlap_scale.launcher import forwarded_variables
from overlap_scale.program import own_path
from overlap_scale.schedulers import SLURM, Scheduler
from overlap_scale.site import Site, check_site, format_site, place, read_site, with_defaults
from overlap_scale.store import Store, write_whole
from overlap_scale.study import Study
from overlap_scale.text import by_axes, counted, join, note, quote, say, show

EXECUTABLE = 0o777


def study_options(study: Study, ranks: int) -> list[str]:
    options = [f"--{study.kind}", f"--ranks={ranks}", f"--repeats={study.repeats}"]
    options += [f"--{name}={','.join(chosen)}" for name, chosen in study.sweeps.items()]
    if study.size and (study.program.size_placeholders or study.program.option("--size") is None):
        options.append(f"--size={by_axes(study.size)}")
    return options if study.timers else [*options, "--no-timers"]


def job_script(study: Study, ranks: int, scheduler: Scheduler, site: Site, more: list[str]) -> str:
    parts = (
        [sys.executable, str(own_path()), "run"],
        study_options(study, ranks),
        more,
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


def submit_script(ranks: Iterable[int], scheduler: Scheduler, site_file: Path) -> str:
    digest = hashlib.sha256(site_file.read_bytes()).hexdigest()
    return f"""#!/bin/bash
# Submits the study's jobs. Its arguments go to {scheduler.submit}.
set -e
cd -- "$(dirname -- "$0")"
if [ "$(sha256sum <site.ini)" != '{digest}  -' ]; then
    echo 'site.ini has changed; first repeat the overlap-scale jobs command' >&2
    exit 2
fi
jobs=({" ".join(map(str, ranks))})
for ranks in "${{jobs[@]}}"; do
    {scheduler.submit} {scheduler.log}"$@" "ranks-$ranks.{scheduler.name}"
done
"""


def write_jobs(
    study: Study,
    store: Store,
    scheduler: Scheduler,
    source: Path | None,
    changes: Site,
    mpiexec: str,
    more: list[str],
) -> int:
    """The settings are those of `source`, or else of the last time, with `changes`."""
    store.check(study.identity())
    folder = store.folder / "jobs"
    if scheduler is SLURM and "\\" in str(folder.absolute()):
        raise ScaleError("Slurm cannot write logs to a path with a backslash; give another --out")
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
    launcher = site["launcher"] or scheduler.launcher(mpiexec)
    more = [f"--launcher={launcher}", f"--out={store.folder.absolute()}", *more]
    names = {point.ranks: f"ranks-{point.ranks}.{scheduler.name}" for point in study.points()}
    for ranks, name in names.items():
        script = job_script(study, ranks, scheduler, site, more)
        write_whole(folder / name, script, mode=EXECUTABLE)
        share = place(site, ranks)
        say(f"{name}: {counted(share.nodes, 'node')} with {counted(share.gpus, 'GPU')} each")
    submit = folder / "submit.sh"
    write_whole(submit, submit_script(names, scheduler, site_file), mode=EXECUTABLE)
    say(f"ranks start with {launcher}; check {quote(site_file)}, then submit with")
    show(quote(submit))
    return 0
