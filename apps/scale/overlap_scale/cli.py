"""The command line."""

from __future__ import annotations

import argparse
import os
import signal
import sys
from pathlib import Path

from overlap_scale import ScaleError, jobs, values
from overlap_scale.launcher import Launcher
from overlap_scale.program import Program
from overlap_scale.runner import Runner
from overlap_scale.schedulers import PBS, SLURM
from overlap_scale.site import SETTINGS
from overlap_scale.store import Store
from overlap_scale.study import SWEEPS, Link, Study
from overlap_scale.text import printable, quote, say, show

EXIT_USAGE = 2
MOST_SIMULATED = 4096
STUDY_USAGE = "--strong|--weak {} --out DIR [OPTION]... -- PROGRAM [ARG]..."
SWEEP_HELP = {
    "transport": "of auto, nccl, peer and mpi",
    "schedule": "of auto, edges-first, exchange-first and serial",
    "layout": "as auto,2x4,1xN,2x2xN, where N is what the ranks leave",
    "fuse": "as auto,1,4",
}


def read_study(options: argparse.Namespace, link: Link | None = None) -> Study:
    if not options.program:
        raise ScaleError("name the program after --, as in: -- overlap-jacobi --size 4096")
    program = Program(options.program)
    return Study(
        kind=options.kind,
        program=program,
        size=program.first_size(options.size, grows=options.kind == "weak"),
        link=link,
        ranks=tuple(sorted({1, *options.ranks} if link else options.ranks)),
        sweeps={name: getattr(options, name) for name in SWEEPS if getattr(options, name)},
        repeats=options.repeats,
        timers=options.timers,
    )


def run(options: argparse.Namespace, link: Link | None = None) -> int:
    study = read_study(options, link)
    runner = Runner(study, Store(options.out), Launcher(study, options.launcher), options.retry)
    return runner.rehearse() if options.dry_run else runner.run(options.timeout)


def predict(options: argparse.Namespace) -> int:
    if max(options.ranks) > MOST_SIMULATED:
        raise ScaleError(f"predict simulates up to {MOST_SIMULATED} ranks")
    return run(options, Link(options.delay, options.bandwidth))


def write_jobs(options: argparse.Namespace) -> int:
    given = {name: getattr(options, name) for name in SETTINGS}
    changes = {
        name: "\n".join(value) if SETTINGS[name].lines else value
        for name, value in given.items()
        if value is not None
    }
    more = [f"--timeout={options.timeout}"] if options.timeout else []
    more += ["--retry"] if options.retry else []
    study, store = read_study(options), Store(options.out)
    return jobs.write_jobs(
        study, store, options.scheduler, options.site, changes, options.mpiexec, more
    )


def report(options: argparse.Namespace) -> int:
    try:
        from overlap_scale.report import write_report

        page = write_report([*options.directories, *map(Path, options.program)], options.out)
    except ImportError as error:
        raise ScaleError(
            f"report needs matplotlib, which {sys.executable} cannot load ({error}); "
            "install it, or copy the study's folder to a machine that has it"
        ) from None
    show(printable(str(page)))
    return 0


class Once(argparse.Action):
    """Stores a value, and refuses another for the same option."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        options: argparse.Namespace,
        value: object,
        name: str | None = None,
    ) -> None:
        given = vars(options).setdefault("given", {})
        if given.setdefault(self.dest, value) != value:
            parser.error(f"{name} is given twice, with different values; give it once")
        setattr(options, self.dest, value)


def folder(text: str) -> Path:
    if not text or (os.path.lexists(text) and not os.path.isdir(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a folder")
    return Path(text)


def add_study(parser: argparse.ArgumentParser, ranks: list[int] | None = None) -> None:
    kind = parser.add_mutually_exclusive_group(required=True).add_argument
    kind("--strong", dest="kind", action="store_const", const="strong", help="one size for all")
    kind("--weak", dest="kind", action="store_const", const="weak", help="one size for each rank")
    add = parser.add_argument
    add(
        "--ranks",
        type=values.listed(values.positive),
        default=ranks,
        required=not ranks,
        metavar="LIST",
        help=f"by default 1,2,4,...,{MOST_SIMULATED}" if ranks else "as 1,2,4,8",
    )
    add("--out", type=folder, required=True, metavar="DIR", help="the study's folder")
    add("--size", type=values.size, metavar="NXxNY[xNZ]", help="on one rank, for {size}, {nx}, ...")
    add("--repeats", type=values.count, default=3, metavar="N", help="timed runs of a point (3)")
    add("--no-timers", dest="timers", action="store_false", help="skip the run for the phases")
    for name, read in SWEEPS.items():
        add(f"--{name}", type=values.listed(read), metavar="LIST", help=SWEEP_HELP[name])
    add("--timeout", type=values.seconds, metavar="SECONDS", help="end a longer run, as failed")
    add("--retry", action="store_true", help="repeat the runs that failed before")


def add_launch(parser: argparse.ArgumentParser, mpiexec: str) -> None:
    parser.add_argument(
        "--launcher",
        type=values.words,
        default=mpiexec,
        metavar="COMMAND",
        help="gets -n RANKS, unless it has {ranks} (%(default)s)",
    )
    parser.add_argument("--dry-run", action="store_true", help="only print the commands")


def add_link(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--delay", type=values.delay, required=True, metavar="TIME", help="as 5us")
    add("--bandwidth", type=values.bandwidth, required=True, metavar="RATE", help="as 25GB/s")


def add_site(parser: argparse.ArgumentParser) -> None:
    kind = parser.add_mutually_exclusive_group(required=True).add_argument
    for s in (SLURM, PBS):
        kind(f"--{s.name}", dest="scheduler", action="store_const", const=s, help=f"for {s.submit}")
    add = parser.add_argument_group("the site's settings, kept in DIR/jobs/site.ini").add_argument
    add("--site", type=Path, metavar="FILE", help="start from these")
    for name, setting in SETTINGS.items():
        text = setting.help + (f" ({setting.default})" if setting.default else "")
        action: str | type[Once] = "append" if setting.lines else Once
        add(f"--{name}", dest=name, action=action, metavar="VALUE", help=text)


def make_parser(version: str, mpiexec: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="overlap-scale",
        description="Scaling studies of programs that use liboverlap. Each command has a --help.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s (liboverlap) {version}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, act: object, text: str, usage: str) -> argparse.ArgumentParser:
        added = commands.add_parser(
            name, help=text, description=text, usage=f"%(prog)s {usage}", allow_abbrev=False
        )
        added.register("action", None, Once)
        added.set_defaults(act=act)
        return added

    usage = STUDY_USAGE.format("--ranks LIST")
    added = command("run", run, "measure a study, or resume it", usage)
    add_study(added)
    add_launch(added, mpiexec)

    added = command("jobs", write_jobs, "write a study's batch scripts", f"--slurm|--pbs {usage}")
    add_study(added)
    add_site(added)
    added.set_defaults(mpiexec=mpiexec)

    usage = STUDY_USAGE.format("--delay TIME --bandwidth RATE")
    added = command("predict", predict, "simulate a study on one rank", usage)
    add_study(added, [1 << power for power in range(MOST_SIMULATED.bit_length())])
    add_link(added)
    add_launch(added, mpiexec)

    added = command("report", report, "make a page and figures", "DIR... [--out DIR]")
    added.add_argument("directories", nargs="+", type=Path, metavar="DIR", help="studies' folders")
    added.add_argument("--out", type=folder, metavar="DIR", help="by default report/ in the first")
    return parser


def main(version: str, mpiexec: str) -> int:
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    parser = make_parser(version, os.environ.get("MPIEXEC") or mpiexec)
    options, unknown = parser.parse_known_args(words[:split])
    if unknown:
        parser.error(f"unknown {quote(unknown[0])}; the program and its arguments come after --")
    options.program = tuple(words[split + 1 :])
    try:
        status: int = options.act(options)
        return status
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        os._exit(128 + signal.SIGPIPE)
    except ScaleError as error:
        say(f"overlap-scale: {error}")
    except OSError as error:
        name = f"{error.filename}: " if error.filename else ""
        say(f"overlap-scale: {name}{error.strerror}")
    return EXIT_USAGE
