"""Made-up studies for the report's tests, and a reader of its page."""

from html.parser import HTMLParser

from overlap_scale.results import Row

SUM = "00ab34cd00ab34cd"
USUAL = {"study": "strong", "series": "default", "status": "ok", "nodes": 1, "steps": 100}
USUAL |= {"nx": 64, "ny": 32, "type": "f64", "device": "gpu", "model": "H100", "checksum": SUM}
USUAL |= {"program": "apps/overlap-jacobi --size 64x32 --steps 100"}
PREDICTED = {"simulated": True, "delay_us": 5.0, "bandwidth_gb_s": 25.0}
PREDICTED |= {"nodes": None, "checksum": ""}


def run(ranks, seconds, **columns):
    return Row(**{**USUAL, "ranks": ranks, "gpus": ranks, "seconds": seconds, **columns})


def runs(times, **columns):
    return [run(ranks, seconds, **columns) for ranks, seconds in times.items()]


def failure(ranks, **columns):
    known = {name: USUAL[name] for name in ("study", "series", "program")}
    return Row(**{**known, "ranks": ranks, "status": "failed", **columns})


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text, self.rows, self.in_cell = [], "", [], False
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            self.rows[-1].append("")
            self.in_cell = True

    def handle_endtag(self, tag):
        self.in_cell = False

    def handle_data(self, data):
        self.text += data
        if self.in_cell:
            self.rows[-1][-1] += data

    def attributes(self, name):
        return [attributes[name] for _, attributes in self.tags if name in attributes]
