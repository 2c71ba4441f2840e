"""Stands for a linked program. Each argument is KEY=JSON, and each call is a line of $MOCK_CALLS.

print    an object to print; `text` goes before it
report   changes to the library's report, or null for none
contexts changes for the reports of further contexts
exit     the status, after an error message
hang     true: it leaves a child in another session, and both ignore SIGTERM; `exit` ends only it
await    a file to wait for, unless a signal comes
on       the only number of ranks at which all that applies
"""

import json
import os
import signal
import sys
import time

ranks = int(os.environ["MOCK_RANKS"])
variables = {name[8:].lower(): v for name, v in os.environ.items() if name.startswith("OVERLAP_")}
pairs = (word.partition("=") for word in sys.argv[1:])
keys = ("print", "text", "report", "contexts", "exit", "hang", "await", "on")
plan = {key: json.loads(value) for key, _, value in pairs if key in keys}
if plan.get("on", ranks) != ranks:
    plan = {}

pids = [os.getpid()]
if plan.get("hang"):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    pids.append(os.fork())
    if not pids[1]:
        os.setsid()
        time.sleep(100)
        sys.exit()
with open(os.environ["MOCK_CALLS"], "a") as calls:
    calls.write(
        json.dumps({**variables, "ranks": ranks, "words": sys.argv[1:], "pids": pids}) + "\n"
    )
if plan.get("hang") and "exit" not in plan:
    time.sleep(100)
while "await" in plan and not os.path.exists(plan["await"]):
    time.sleep(0.01)

layout = variables.get("layout", "auto").replace("auto", f"1x{ranks}")
report = {
    "report_format": 1,
    "ranks": ranks,
    "nodes": 1,
    "gpus": 1,
    "shared_gpus": ranks > 1,
    "device": "cpu",
    "threads": 8,
    "model": "Mock GPU",
    "transport": variables.get("transport", "mpi"),
    "software": {"driver": "580.1", "built_cuda": "13.0", "nccl": None, "mpi": "Mock 4"},
    "size": [100, 200],
    "layout": [int(side) for side in layout.split("x")],
    "tile": [100, 200 // ranks],
    "fuse": min(4, int(variables.get("fuse", 1))),
    "steps": 10,
    "seconds": 8 / ranks,
    "gcells_per_s": ranks,
    "checksum": "00000000000000ab",
    "simulated": None,
    "timers": None,
}
if variables["timers"] == "1":
    report["timers"] = {"wait": {"min": 1, "mean": 2, "max": 3}, "hidden": 0.75}
if "simulate" in variables:
    job = int(variables["simulate"])
    report.update(checksum=None, size=[100, 200 // job], tile=[100, 200 // job], seconds=8 / job)
    report["simulated"] = {"ranks": job, "size": [100, 200], "layout": [1, job]}
report.update(plan.get("report") or {})
if report["steps"] is None and not report["timers"]:
    report["seconds"] = None
if plan.get("report", {}) is not None:
    with open(variables["report"], "w") as file:
        json.dump(report, file)
for number, changes in enumerate(plan.get("contexts", ()), 1):
    with open(f"{variables['report']}.0.{number}", "w") as file:
        json.dump({**report, **changes}, file)
if "print" in plan:
    print(
        plan.get("text", "") + json.dumps(plan["print"], indent=1), '\n{"type": "info"}\nall done {'
    )
if "exit" in plan:
    sys.stderr.buffer.write(b'=====\nstarting\n=error: "no", \xff\x00 room\n')
    sys.exit(plan["exit"])
