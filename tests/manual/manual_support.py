"""Reads the manual's pages."""

import os
import re
from pathlib import Path

SOURCE = Path(os.environ["SOURCE"]).resolve()
DOCS = SOURCE / "docs"
PAGES = [SOURCE / "README.md", *sorted(DOCS.glob("*.md"))]
APPS = ("jacobi", "heat", "wave", "life", "conduction", "lbm", "fdtd")
PROGRAMS = (*APPS, "bench", "info", "scale")
FENCED = re.compile(r"^(?:<!-- (.*) -->\n)? *```(\w*)\n((?s:.*?))^ *```\n", re.MULTILINE)


def read(path):
    return path.read_text(encoding="utf-8")


def fenced(page, language):
    """The name, or "", and the text of each block."""
    return [(name, text) for name, kind, text in FENCED.findall(read(page)) if kind == language]


def unfenced(page):
    return FENCED.sub("", read(page))


def section(title):
    """The text under the manual's one heading of this title, with its subsections."""
    pattern = rf"^(#+) {title}(?::.*)?\n((?s:.*?))(?=^(?!\1#)#+ |\Z)"
    [text] = [text for page in PAGES for _, text in re.findall(pattern, read(page), re.MULTILINE)]
    return text
