"""Runs the examples and the manual's programs."""

import os
import shlex
import subprocess

from app_support import for_nccl


def run(ranks, program, *words, **variables):
    env = {**os.environ, "NCCL_DEBUG": "WARN", "NCCL_DEBUG_FILE": "/dev/stderr", **variables}
    wrapper = for_nccl(ranks) if env.get("OVERLAP_TRANSPORT") == "nccl" else ()
    command = [*shlex.split(env["MPIEXEC"]), "-n", ranks, *wrapper, program, *words]
    return subprocess.run(
        [str(word) for word in command],
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=200,
        check=False,
    )


def lines(ranks, program, *words, **variables):
    """What a run prints. It must succeed."""
    done = run(ranks, program, *words, **variables)
    if done.returncode:
        raise AssertionError(f"{program} on {ranks} ranks gave {done.returncode}:\n{done.stderr}")
    return done.stdout.splitlines()
