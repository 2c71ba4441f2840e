"""Users' text on its way to a shell, a file or the terminal."""

from __future__ import annotations

import contextlib
import functools
import os
import shlex
import sys
from collections.abc import Iterable


def escape(character: str) -> str:
    return "".join(f"\\x{byte:02x}" for byte in character.encode("utf-8", "surrogateescape"))


def printable(text: str) -> str:
    """One line of valid UTF-8, with no control character."""
    return "".join(c if c.isprintable() else escape(c) for c in text)


def quote(word: str | os.PathLike[str]) -> str:
    """For bash. The result is printable, and gives the word's own bytes."""
    word = os.fsencode(word).decode("utf-8", "surrogateescape")  # whatever the locale
    if word.isprintable():
        return shlex.quote(word)
    return "$'" + printable(word.replace("\\", "\\\\").replace("'", "\\'")) + "'"


def join(words: Iterable[str]) -> str:
    return " ".join(map(quote, words))


def by_axes(counts: Iterable[int]) -> str:
    return "x".join(map(str, counts))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def show(line: str) -> None:
    """On stdout, in UTF-8 like the files."""
    sys.stdout.buffer.write(f"{line}\n".encode())
    sys.stdout.buffer.flush()


def say(text: str, end: str = "\n") -> None:
    """A study outlives a closed terminal or pipe."""
    with contextlib.suppress(OSError):
        os.write(sys.stderr.fileno(), (printable(text) + end).encode())


@functools.cache
def note(text: str) -> None:
    """Once for each text."""
    say(f"note: {text}")
