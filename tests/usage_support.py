"""Runs the examples and the manual's programs."""

import os
import shlex
import subprocess

# NCCL accepts ranks that share a GPU if each claims to be a host of its own.
OWN_HOSTS = ("sh", "-c", 'NCCL_HOSTID=rank$$ NCCL_SOCKET_IFNAME=lo exec "$@"', "sh")


def run(ranks, program, *words, **variables):
    env = {**os.environ, "NCCL_DEBUG": "WARN", "NCCL_DEBUG_FILE": "/dev/stderr", **variables}
    wrapper = OWN_HOSTS if env.get("OVERLAP_TRANSPORT") == "nccl" and ranks > 1 else ()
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
