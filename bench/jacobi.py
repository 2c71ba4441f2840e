"""Measures overlap-jacobi's speed and memory on one GPU, beside the copy bound of the same run.

Run it in the build folder, as `make bench` does. It prints Markdown tables.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from typing import Any

CELL_BYTES = {"f32": 4, "f64": 8}
MIB = 2**20
SMALL_SIZE = 256  # its memory is the constant: CUDA, NCCL, MPI and the compiled code

CASES = (
    "",
    "--tol 1e-30",
    "--fuse 1",
    "--schedule exchange-first",
    "--schedule serial",
    "--problem polybench",
)


@dataclass
class Run:
    report: dict[str, Any]
    host_bytes: int
    gpu_bytes: int


def gpu_memory_in_use() -> int:
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return MIB * sum(int(used) for used in subprocess.check_output(query, text=True).split())


def run_app(launcher: str, options: str, watch_gpu: bool = False) -> Run:
    """One run, with its peak memory. Watching the GPU's may slow it."""
    app = "apps/overlap-jacobi --device gpu --transport nccl --loopback --random 1 --json"
    command = shlex.split(f"{launcher} -n 1 {app} --progress off {options}")
    idle = peak = gpu_memory_in_use() if watch_gpu else 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while not (ended := os.wait4(process.pid, os.WNOHANG if watch_gpu else 0))[0]:
            peak = max(peak, gpu_memory_in_use())
            time.sleep(0.02)
        output = process.communicate()[0]
    if ended[1]:
        sys.exit(f"failed: {shlex.join(command)}")
    return Run(json.loads(output), 1024 * ended[2].ru_maxrss, peak - idle)


def print_speeds(args: argparse.Namespace, bytes_per_s: float) -> None:
    print("| type | options | fuse | Gcell/s | range | x copy bound |\n|---|---|---|---|---|---|")
    checksums: dict[tuple[str, str], str] = {}
    for kind, cell_bytes in CELL_BYTES.items():
        bound = bytes_per_s / (2 * cell_bytes) / 1e9
        print(f"| {kind} | copy bound | | {bound:.0f} | | 1 |")
        for case in CASES:
            options = f"--type {kind} --size {args.size} --steps {args.steps} {case}"
            reports = [run_app(args.launcher, options).report for _ in range(args.repeats)]
            for report in reports:
                first = checksums.setdefault((kind, report["problem"]), report["checksum"])
                if report["checksum"] != first:
                    sys.exit(f"the checksum changed with {options}")
            rates = [report["gcells_per_s"] for report in reports]
            rate = statistics.median(rates)
            print(
                f"| {kind} | {f'`{case}`' if case else 'none'} | {reports[0]['fuse']} | {rate:.0f} "
                f"| {min(rates):.0f}-{max(rates):.0f} | {rate / bound:.2f} |",
                flush=True,
            )


def print_memory(args: argparse.Namespace) -> None:
    print("| size, f64 | two buffers, MiB | GPU, MiB | host, MiB |\n|---|---|---|---|")
    for size, steps in ((SMALL_SIZE, 200 * args.steps), (args.size, args.steps)):
        options = f"--size {size} --steps {steps}"
        run_app(args.launcher, f"--size {size} --steps 0")  # keeps the compiler out of the figures
        run = run_app(args.launcher, options, watch_gpu=True)
        buffers = 2 * size * size * CELL_BYTES["f64"]
        figures = (f"{used / MIB:.0f}" for used in (buffers, run.gpu_bytes, run.host_bytes))
        print(f"| {size}x{size} | {' | '.join(figures)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--launcher", default="mpiexec")
    parser.add_argument("--size", type=int, default=16384, help="cells along each axis")
    parser.add_argument("--steps", type=int, default=960)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    copied = subprocess.run(["bench/copy-rate"], stdout=subprocess.PIPE, check=False)
    if copied.returncode:
        sys.exit("the benchmark needs a GPU")
    copy = json.loads(copied.stdout)
    print(f"{copy['gpu']}: copies {copy['bytes_per_s'] / 1e12:.2f} TB/s, read plus written.")
    print(f"{args.size}x{args.size}, {args.steps} steps, median of {args.repeats} runs.\n")
    print_speeds(args, copy["bytes_per_s"])
    print()
    print_memory(args)


if __name__ == "__main__":
    main()
