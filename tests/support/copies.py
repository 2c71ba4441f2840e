"""Loads files into fields, with io/copy_arrays.c."""

from programs import run

OK, ARGUMENT = 0, 1


def copy_arrays(names, kind, ranks):
    """The status and the message for each file. HDF5 must say nothing."""
    done = run(ranks, "tests/io/copy_arrays", kind, *names, status=0)
    lines = [line.split(" ", 1) for line in done.stdout.splitlines()]
    assert len(lines) == len(names) and "HDF5" not in done.stderr
    return [(int(status), message) for status, message in lines]
