"""Reads the manual's pages."""

import os
import re
from pathlib import Path

SOURCE = Path(os.environ["SOURCE"]).resolve()
DOCS = SOURCE / "docs"
PAGES = [SOURCE / "README.md", *sorted(DOCS.glob("*.md"))]
APPS = ("jacobi", "heat", "wave", "life", "conduction", "lbm")
# Each program's pages, without its "overlap-" and their ".md".
TOPICS = {
    **{app: (app, "apps") for app in APPS},
    "bench": ("bench",),
    "info": ("info",),
    "scale": ("scaling", "scaling-report"),
}
FENCED = re.compile(r"^(?:<!-- (.*) -->\n)? *```(\w*)\n((?s:.*?))^ *```\n", re.MULTILINE)


def read(path):
    return path.read_text(encoding="utf-8")


def fenced(page, language):
    """The name, or "", and the text of each block."""
    return [(name, text) for name, kind, text in FENCED.findall(read(page)) if kind == language]


def unfenced(page):
    return FENCED.sub("", read(page))
