"""Arrays as NumPy and other programs save them, and files that are something else."""

import gzip
import io
import itertools
import os
import pickle
import re
from pathlib import Path

import numpy as np
from copies import ARGUMENT, OK, copy_arrays
from programs import FolderTest

VALUES = np.random.default_rng(1).random((5, 7)) * 100
PLAIN = "{'descr': '<f8', 'fortran_order': False, 'shape': (5, 7), }"


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), version)
    return file.getvalue()


def with_header(text):
    size = len(text).to_bytes(4, "little")
    return b"\x93NUMPY\2\0" + size + text.encode() + VALUES.astype("<f8").tobytes()


def archive(save):
    file = io.BytesIO()
    save(file, VALUES)
    return file.getvalue()


class Inputs(FolderTest):
    def setUp(self):
        super().setUp()
        self.numbers = itertools.count()

    def file(self, content, name=None):
        path = self.folder / (name or f"{next(self.numbers)}.npy")
        path.write_bytes(content)
        return path

    def assert_loaded(self, cases, kind="own", ranks=2):
        """Each path gives the very file that NumPy writes for its array."""
        for path, result in zip(cases, copy_arrays(list(cases), kind, ranks), strict=True):
            with self.subTest(path=path, head=path.read_bytes()[:100]):
                assert result == (OK, "")
                wanted = npy(np.ascontiguousarray(cases[path]))
                assert Path(f"{path}.copy.npy").read_bytes() == wanted

    def assert_refused(self, cases, kind="own"):
        """Each message has the file's name, then the cause, then the way out."""
        paths = [self.file(what) if isinstance(what, bytes) else what for what, _ in cases]
        for (status, message), (_, pattern) in zip(copy_arrays(paths, kind, 2), cases, strict=True):
            with self.subTest(pattern=pattern):
                assert status == ARGUMENT, message
                assert re.search(f"'{self.folder}.*{pattern}", message)

    def test_every_type_order_version_and_spare_axis_gives_the_clean_array(self):
        kinds = ("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8")
        spare = (1, 5, 7), (5, 7, 1), (5, 1, 7), (1, 1, 5, 1, 7, 1), (1,) * 30 + (5, 7)
        shapes = itertools.cycle(((5, 7), *spare, (5, 7)))
        versions, cases = itertools.cycle((1, 2, 3)), {}
        for kind, end, order in itertools.product(kinds, "<>", "CF"):
            values = VALUES > 50 if kind == "?" else VALUES if "u" in kind else VALUES - 50
            array = values.astype(end + kind)
            if kind[0] in "iu":
                array[0, :2] = np.iinfo(kind).min, np.iinfo(kind).max
            saved = np.asarray(array.reshape(next(shapes)), order=order)
            own = kind if kind in ("i4", "u1", "f4") else "f8"
            cases[self.file(npy(saved, (next(versions), 0)))] = array.astype(own)
        self.assert_loaded(cases, ranks=4)

    def test_every_half_and_every_thin_shape_loads(self):
        halves = np.arange(1 << 16, dtype="u2").view("f2").reshape(256, 256).copy()
        halves[np.isnan(halves)] = np.nan
        row = VALUES[:1]
        self.assert_loaded(
            {
                self.file(npy(halves)): halves.astype("f4"),
                self.file(npy(VALUES)): VALUES.astype("f4"),
                self.file(npy(row)): row.astype("f4"),
                self.file(npy(row[0])): row.astype("f4"),
                self.file(npy(row.T[None])): row.T.astype("f4"),
            },
            "f32",
        )

    def test_any_name_and_any_writer_will_do(self):
        names = ("A.NPY", "a b.Npy", "größe 温度.npy", "12:30.npy", "bare", "a.h5", "\udce9.npy")
        paths = [self.file(npy(VALUES), name) for name in names]
        self.file(b"the start of another name", "12")
        headers = (
            PLAIN.replace(" ", "").replace(",}", "}"),
            PLAIN.replace("'", '"') + "\r\n",
            PLAIN.replace("'descr': '", "u'descr': u'").replace("5, 7", "5L, 7L"),
            PLAIN.replace("5, 7", " 5 ,7, ").replace(":", " :\t") + " " * 70000 + "\n",
            "{'shape': (5, 7),\n 'fortran_order': False,\n 'descr': '<f8'}\n",
        )
        paths += [self.file(with_header(text)) for text in headers]
        paths.append(self.file(npy(VALUES) + npy(-VALUES)))  # as numpy.load, it takes the first
        self.assert_loaded(dict.fromkeys(paths, VALUES))

    def test_other_files_are_explained(self):
        whole = npy(VALUES)
        os.mkfifo(self.folder / "pipe")
        damaged = (
            ("shape", "shope"),
            ("(5", "(-5"),
            ("5, 7", "5 7"),
            ("5, 7", "5.0, 7"),
            ("5, 7", f"5, {10**31}"),
            ("False", "0"),
            ("'descr'", "'shape': (7, 5), 'descr'"),
            ("'fortran_order': False, ", ""),
            ("}", ""),
            ("}", "}x"),
        )
        cases = [(with_header(PLAIN.replace(*swap)), "damaged.*again") for swap in damaged]
        cases += [(whole[:end], "truncated.*again") for end in (3, 7, 11, 40, 128, len(whole) - 1)]
        cases += [
            (npy(VALUES.astype(complex)), r"complex.*a\.real"),
            (npy(VALUES.astype(object)), "objects.*float64"),
            (npy(VALUES.astype(str)), "strings.*astype"),
            (npy(VALUES.astype(int).astype("M8[s]")), "dates.*astype"),
            (with_header(PLAIN.replace("f8", "f16")), "extended.*astype"),
            (with_header(PLAIN.replace("f8", "V2")), "unknown type.*astype"),
            (npy(np.zeros((4, 4), "f4,f4")), "structured.*one member"),
            (npy(VALUES[:0]), r"empty.*\(0, 7\); save"),
            (npy(np.ones((3, 4, 5))), r"\(3, 4, 5\), but the field needs \(4, 5\).*; pick a part"),
            (npy(np.ones((2,) * 5)), "more axes.*pick a part"),
            (with_header(PLAIN.replace("5, 7", "1, " * 65)), "more than 64 axes.*squeeze"),
            (with_header(PLAIN.replace("5, 7", f"{2**32}, {2**32}")), "no file can hold"),
            (with_header(PLAIN.replace("5, 7", f"0, {2**62}, {2**62}")), "empty"),
            (b"\x93NUMPY\2\0\xff\xff\xff\xff" + whole[10:], "past the limit of 1048576; save"),
            (whole[:6] + b"\x09" + whole[7:], "version 9.*; save"),
            (whole.decode("latin-1").encode(), "copied as text.*binary"),
            (archive(np.savez), r"\.npz.*numpy\.load"),
            (archive(np.savez_compressed), r"\.npz.*numpy\.load"),
            (archive(np.savetxt), "text.*loadtxt"),
            ("1;2\r\n3;4\r\n".encode("utf-16"), "text.*loadtxt"),
            (gzip.compress(whole), "compressed.*gunzip"),
            (pickle.dumps(VALUES), r"pickle.*numpy\.save"),
            (VALUES.tobytes(), "bare values.*fromfile"),
            (b"", "empty.*again"),
            (self.folder, "folder; name"),
            (self.folder / "pipe", "pipe.*regular file"),
            (self.folder / "missing.npy:u", "No such file"),
            (f"{self.file(whole)}:u", "no datasets; leave out ':u'"),
            (self.folder / ("a/" * 3000), "longer than"),
        ]
        self.assert_refused(cases)

    def test_a_value_past_f32_is_refused(self):
        self.assert_refused([(npy(np.full((4, 4), -1e39)), r"-1e\+39.*f32.*use f64")], "f32")
