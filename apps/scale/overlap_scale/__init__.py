"""Scaling studies of programs that use liboverlap. docs/scaling.md is the manual."""


class ScaleError(Exception):
    """Bad input or a missing tool. The command prints the message, and exits with 2."""
