"""Runs the Python package's tests that start programs of their own."""

import subprocess
import sys
from pathlib import Path

from python_support import prepare

prepare("pytest")
files = [Path(__file__).with_name(f"test_{n}.py") for n in ("endings", "installation", "manual")]
sys.exit(subprocess.run([sys.executable, "-m", "pytest", *files], check=False).returncode)
