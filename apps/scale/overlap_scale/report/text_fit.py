"""Fits anyone's text into a figure, where it must stay text."""

from __future__ import annotations

import functools
import re

from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.textpath import text_to_path

FONT = "DejaVu Sans"  # comes with matplotlib, so a figure is the same on every machine
ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"


@functools.cache
def drawable(character: str) -> str:
    """What the font lacks becomes its code, so that two such labels still differ."""
    if character.isspace():
        return " "
    font = get_font(findfont(FontProperties(family=[FONT])))
    if character.isprintable() and font.get_char_index(ord(character)):
        return character
    return f"[U+{ord(character):04X}]"


@functools.cache
def advance(character: str) -> float:
    """In units of the font's size."""
    font = FontProperties(family=[FONT], size=1)
    between, bare = (
        text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        for text in (f"|{character}|", "||")
    )
    return float(between - bare)


def wrap(text: str, room: float) -> list[str]:
    """Breaks at spaces, and within a word only if it is longer than a line."""
    lines = [""]
    for word in re.findall(r"\S+ ?", text):
        fits = sum(map(advance, word.rstrip())) <= room
        for piece in [word] if fits else word:
            if sum(map(advance, (lines[-1] + piece).rstrip())) > room:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]


def fit(text: str, room: float, most_lines: int, tag: str = "") -> str:
    """For matplotlib, in lines of `room` times the font's size. Text that is too long loses its
    middle, since labels tend to differ at an end, and gains the tag."""
    whole = "".join(map(drawable, text))
    keep = min(len(whole), int(4 * room * most_lines))
    lines = wrap(whole, room) if keep == len(whole) else []
    while not lines or len(lines) > most_lines:
        keep = keep * 15 // 16
        lines = wrap(whole[: keep // 2] + ELLIPSIS + whole[len(whole) - keep // 2 :] + tag, room)
    return "\n".join(lines).replace("$", r"\$")
