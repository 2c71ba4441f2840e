"""Every rank runs every test. Only rank 0 reports, but for a failure, which ends the job."""

import io
import os
import sys
import time

import numpy as np
import pytest

RANK = int(os.environ.get("PMI_RANK") or os.environ.get("OMPI_COMM_WORLD_RANK") or 0)
# The compilers that the library starts need no sanitizer.
preloaded = os.environ.get("LD_PRELOAD", "").split(":")
os.environ["LD_PRELOAD"] = ":".join(path for path in preloaded if "libasan" not in path)


@pytest.hookimpl(trylast=True)
def pytest_configure(config):
    if RANK:
        config.get_terminal_writer()._file = io.StringIO()


def pytest_runtest_logreport(report):
    overlap = sys.modules.get("overlap")
    if report.failed and overlap and overlap._mpi.is_running() and overlap._mpi.world_size() > 1:
        print(f"\nrank {RANK}, {report.nodeid}:\n{report.longreprtext}", file=sys.stderr)
        time.sleep(1)  # for the other ranks to reach this case, and the output to be passed on
        overlap.abort()


@pytest.fixture(scope="session")
def context():
    import overlap

    with overlap.Context() as made:
        yield made


@pytest.fixture
def random():
    """The same on all ranks."""
    return np.random.default_rng(8).random


@pytest.fixture
def folder(context, tmp_path):
    """Rank 0's."""
    name = np.frombuffer(bytes(tmp_path).ljust(1024), "u1").copy()
    context._group.broadcast(name)
    return type(tmp_path)(name.tobytes().decode().rstrip())


@pytest.fixture(scope="session")
def correlate(context):
    """Steps of scipy.ndimage.correlate. Only rank 0 spends the time to import it."""

    def steps_of(array, weights, steps, **options):
        result = np.array(array)
        if context.rank == 0:
            from scipy import ndimage

            for _ in range(steps):
                result = ndimage.correlate(result, weights, **options)
        context._group.broadcast(result)
        return result

    return steps_of
