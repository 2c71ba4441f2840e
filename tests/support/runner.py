"""Runs one test, in the build folder. Its name says how:

    PROGRAM.unit               a program that needs no MPI
    PROGRAM-BACKEND-RANKS.mpi  a program under $MPIEXEC
    MODULE-BACKEND.app         [test_]MODULE.py for pytest, which starts $MPIEXEC itself
    CASE-BACKEND.install       one case of packaging/installed.py

A test is a series of cases. Each process appends "PID NUMBER NAME" to the file $TEST_JOURNAL when
it begins one, and "PID" when it has passed them all. After a failure, a crash or a hang the runner
thus knows the case, and starts the test again behind it, with TEST_FIRST_CASE.
"""

import contextlib
import fcntl
import fnmatch
import importlib.util
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(os.environ["SOURCE"])
SUPPORT = SOURCE / "tests/support"
SKIP = 77

BACK_ENDS = {
    "cpu": {"OVERLAP_DEVICE": "cpu"},
    "gpu": {"OVERLAP_DEVICE": "gpu", "OVERLAP_TRANSPORT": "mpi"},
    "nccl": {"OVERLAP_DEVICE": "gpu", "OVERLAP_TRANSPORT": "nccl"},
    "peer": {"OVERLAP_DEVICE": "gpu", "OVERLAP_TRANSPORT": "peer"},
}
# MPICH then takes the ranks to be on two nodes, between which the peer transport uses NCCL.
BACK_ENDS["peernodes"] = BACK_ENDS["peer"] | {"MPIR_CVAR_NUM_CLIQUES": "2"}
BACK_ENDS |= {f"{name}loop": env | {"OVERLAP_LOOPBACK": "1"} for name, env in BACK_ENDS.items()}

# Of the library's variables, a test inherits only these.
INHERITED = ("OVERLAP_REQUIRE_GPU", "OVERLAP_CC")

# With TEST_QUICK=1, the first match gives a test's compiler. Tests of plans, messages, options and
# files need no fast rules. Those of values get vectorised ones. The rest compile as users do.
QUICK_COMPILERS = {
    "sanitized_cc.sh": "drawn_rules-cpu-4 rule_probes-cpu-4 rule_marches-cpu-1",
    "lean_cc.sh": """drawn_rules-cpu-1 stencil-cpu* rounds-cpu* rule_faults-cpu* rule_language-cpu*
        rule_fields-cpu* rule_weights-cpu* rule_probes-cpu* wave_results-cpu* bench_results-cpu*
        stream_order-cpu*""",
    "quick_cc.sh": """drawn_rules-cpu* rule_plans-cpu* rule_refusals-cpu* rule_tuning-cpu*
        step_examples-cpu* manual_steps-cpu*
        lbm_results-cpu* fdtd_results-cpu* volumes-cpu*
        rule_options-cpu* jacobi_options-cpu* jacobi_files-cpu* app_restarts-cpu* app_series-cpu*
        rule_components-cpu* rule_mistakes-cpu* step_limits-cpu* step_refusals-cpu*
        step_divisions-cpu* drawn_steps-cpu* known_steps-cpu* staged_restarts-cpu*
        app_safety-cpu* bench_steps-cpu* run_arrays-cpu* large_integers-cpu* python_*""",
}
# A quick run leaves these out. Each also runs on other numbers of ranks.
FULL_RUN_ONLY = (
    "emulated_rules-cpu-2 drawn_rules-cpu-2 injection-cpuloop-1 rule_tuning-cpuloop-1 "
    "property-cpu-6 stencil-cpu-3 stencil-cpu-5 rule_language-cpu-2 run_arrays-cpu-3 "
    "emulated_rules-cpu-4 drawn_rules-cpu-3 rule_faults-cpu-3"
)


def prepend(variable, value):
    os.environ[variable] = ":".join(filter(None, (str(value), os.environ.get(variable))))


def launcher(ranks):
    """With no ranks, there is none."""
    return [*shlex.split(os.environ["MPIEXEC"]), "-n", str(ranks)] if ranks else []


def unwrapped(program):
    """The program behind libtool's script, which would take a fifth of a short run."""
    script = Path(program)
    if not script.is_file() or b'\nrelink_command=""\n' not in script.read_bytes():
        return script
    return script.parent / ".libs" / script.name


@contextlib.contextmanager
def build_lock(kind):
    """An installation relinks a library in the build folder, so under make -j it must run alone.
    A test that has done with the lock may release it, by the descriptor in TEST_LOCK."""
    with open("Makefile") as makefile:
        try:
            fcntl.flock(makefile, kind)
        except OSError:
            print("running without a lock")
        os.environ["TEST_LOCK"] = str(makefile.fileno())
        yield


class Test:
    def __init__(self, path):
        self.stem, self.kind = os.path.splitext(os.path.basename(path))
        self.name, self.backend, self.ranks = [*self.stem.split("-"), "", ""][:3]
        self.on_gpu = self.backend.startswith(("gpu", "nccl", "peer"))
        self.must_run = self.on_gpu and os.environ.get("OVERLAP_REQUIRE_GPU") == "1"
        self.limit = float(os.environ.get("TEST_SECONDS") or 600)

    def matches(self, patterns):
        return any(fnmatch.fnmatch(self.stem, pattern) for pattern in patterns.split())

    def skip(self, reason):
        print(reason)
        sys.exit(1 if self.must_run else SKIP)

    def set_back_end(self):
        env = os.environ
        for name in list(env):
            ours = name.startswith("OVERLAP_") and name not in INHERITED
            # NCCL_HOSTID would keep the ranks from the real paths between GPUs.
            if ours or name in ("NCCL_HOSTID", "OMP_NUM_THREADS"):
                del env[name]
        env.update(BACK_ENDS.get(self.backend, {}))
        if self.ranks:
            env["TEST_RANKS"] = self.ranks
        env.update(OVERLAP_CACHE_DIR=os.path.abspath("tests/cache"), PYTHONDONTWRITEBYTECODE="1")
        # The tests share the cores, so a thread that spins only keeps another from its work.
        env.setdefault("OMP_WAIT_POLICY", "passive")
        env.update(OPENBLAS_NUM_THREADS="1")
        if not self.on_gpu and os.path.exists("tests/support/yield.so"):
            preloaded = env.get("LD_PRELOAD"), os.path.abspath("tests/support/yield.so")
            env["LD_PRELOAD"] = ":".join(filter(None, preloaded))
        # clang's OpenMP would give all threads the first one's rounding mode.
        env.update(KMP_INHERIT_FP_CONTROL="false")
        # Open MPI refuses root, and more ranks than cores.
        env.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
        env["OMPI_MCA_rmaps_base_oversubscribe"] = "1"
        env["PRTE_MCA_rmaps_default_mapping_policy"] = ":oversubscribe"
        # As many clusters set it. With these transports MPI's own heap grows for a while.
        if self.matches("growth-cpuloop-*"):
            env["UCX_TLS"] = "self,sm"
        # These two find the library as a user would.
        if self.kind != ".install" and not self.matches("python_*"):
            prepend("LD_LIBRARY_PATH", os.path.abspath("lib/.libs"))

    def set_sanitizers(self):
        # The usual quarantine would have each rank touch 256 MB.
        asan = "quarantine_size_mb=16:malloc_context_size=8"
        if self.matches("cuda_kernels"):  # NVRTC allocates and copies all the time
            asan = "quarantine_size_mb=0:malloc_context_size=0:poison_heap=0:replace_intrin=0"
        # yield.so may precede ASan, as it replaces nothing that ASan does.
        prepend("ASAN_OPTIONS", f"verify_asan_link_order=0:allocator_may_return_null=1:{asan}")
        prepend("UBSAN_OPTIONS", "halt_on_error=1:print_stacktrace=1")
        os.environ.setdefault("HWLOC_COMPONENTS", "-pci")  # some of its plug-ins leak

    def set_quick_run(self):
        if self.matches(FULL_RUN_ONLY):
            self.skip("this needs a full run")
        for compiler, patterns in QUICK_COMPILERS.items():
            if self.matches(patterns):
                os.environ["OVERLAP_CC"] = str(SUPPORT / compiler)
                break
        if self.matches("drawn_rules-cpu-1"):
            os.environ.setdefault("TEST_SEEDS", "13-20")  # the others draw 1 to 12

    def need_gpu(self):
        if not any(map(os.path.exists, ("/dev/nvidiactl", "/dev/dxg", "/dev/nvmap"))):
            self.skip("no GPU")
        if self.kind != ".mpi":  # which finds out by itself
            probe = [*launcher(1), "apps/overlap-jacobi", "--size", "64", "--steps", "0"]
            with build_lock(fcntl.LOCK_SH):
                done = subprocess.run(probe, stdin=subprocess.DEVNULL, capture_output=True)
            if done.returncode == 2:
                self.skip(done.stderr.decode())

    def set_emulation(self):
        if not shutil.which("g++"):
            self.skip("this test needs g++")
        os.environ["OVERLAP_CC"] = str(SOURCE / "tests/codegen/emulation/compile.sh")

    def commands(self):
        if self.kind in (".unit", ".mpi"):
            built = {os.path.basename(path): path for path in os.environ["TEST_PROGRAMS"].split()}
            if self.name not in built:
                self.skip(f"{self.name} is not built: it needs Check, CUDA, HDF5 or libpng")
            return [[*launcher(self.ranks), unwrapped(built[self.name])]]
        if not all(map(importlib.util.find_spec, ("numpy", "pytest"))):
            self.skip("this test needs Python 3 with NumPy and pytest")
        prepend("PYTHONPATH", SUPPORT)
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        if self.matches("python_*"):
            sys.path.append(str(SOURCE / "tests/python"))
            return importlib.import_module("python_support").commands(self.stem)
        if self.kind == ".install":
            case = re.sub("(.*)_(.*)", r"outside[\1-\2]", self.name)  # TOOL_LANGUAGE
            cases = f"{SOURCE}/tests/packaging/installed.py::test_{case}"
        else:
            files = (SOURCE / "tests").rglob(f"*{self.name}.py")
            (cases,) = (file for file in files if file.stem in (self.name, f"test_{self.name}"))
        return [[sys.executable, "-m", "pytest", cases]]

    def lock(self):
        # Growth is measured on a GPU that nothing else uses.
        if self.kind == ".install" or self.matches("growth-nccl* growth-peer*"):
            return fcntl.LOCK_EX
        # These two link everything statically.
        return fcntl.LOCK_UN if self.matches("cuda_kernels cuda_plans") else fcntl.LOCK_SH

    def attempt(self, command, first, journal):
        """Returns the exit status, or None if a case took too long."""
        env = {**os.environ, "TEST_JOURNAL": journal.name, "TEST_FIRST_CASE": str(first)}
        lock = [int(env["TEST_LOCK"])] if self.kind == ".install" else []
        process = subprocess.Popen(
            command, env=env, stdin=subprocess.DEVNULL, start_new_session=True, pass_fds=lock
        )
        try:
            left, seen = self.limit, 0
            while left > 0:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    return process.wait(min(left, 1))
                size = os.path.getsize(journal.name)
                left, seen = self.limit if size > seen else left - 1, size
            return None
        finally:
            for number in signal.SIGTERM, signal.SIGKILL:  # the first lets mpiexec end its ranks
                with contextlib.suppress(subprocess.TimeoutExpired):
                    if process.poll() is None:
                        os.killpg(process.pid, number)
                        process.wait(10)

    def run(self, command):
        """Returns a line for each case that failed, or None if all were skipped."""
        failures, first = [], 0
        while True:
            with tempfile.NamedTemporaryFile("r") as journal:
                status = self.attempt(command, first, journal)
                latest = {pid: case for pid, *case in (line.split(maxsplit=2) for line in journal)}
            if status in (0, SKIP):
                return None if status == SKIP and not first else failures
            cause = f"exit status {status}"
            if status is None:
                cause = f"no end after {self.limit:g} s"
                self.limit = min(self.limit, 60)  # the same fault may hang many cases
            # Ranks that passed the case may have gone on to wait in the next.
            unfinished = [(int(case[0]), case[1].strip()) for case in latest.values() if case]
            if not unfinished:
                return [*failures, f"{self.name}, outside its cases ({cause})"]
            number, name = min(unfinished)
            if number < first:  # a set-up, without which no case can run
                return [*failures, f"all later cases, as they need {name}"]
            failures.append(f"{name} ({cause})")
            first = number + 1


def main(path):
    for number in signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, lambda *_: sys.exit(1))  # which ends the test's processes too
    test = Test(path)
    test.set_back_end()
    test.set_sanitizers()
    if os.environ.get("TEST_QUICK") == "1":
        test.set_quick_run()
    if test.matches("emulated_*"):
        test.set_emulation()
    if test.on_gpu and not test.must_run:
        test.need_gpu()
    commands = test.commands()
    with build_lock(test.lock()):
        results = [test.run(command) for command in commands]
    failures = [line for result in results for line in result or ()]
    for line in failures:
        print("FAILED:", line)
    return 1 if failures else SKIP if all(result is None for result in results) else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
