"""Starts the program of liboverlap after which the calling script is named."""

import os
import signal
import sys


def main() -> None:
    scripts, name = os.path.split(os.path.realpath(sys.argv[0]))
    command = [os.path.join(os.path.dirname(__file__), "bin", name), *sys.argv[1:]]
    if name == "overlap-scale":  # it needs this environment's matplotlib and mpiexec
        command.insert(0, sys.executable)
        os.environ["PATH"] = os.pathsep.join([scripts, *os.get_exec_path()])
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(command[0], command)
