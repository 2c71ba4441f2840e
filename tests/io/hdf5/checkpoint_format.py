"""Reads a checkpoint with h5py, and computes its checksums, as docs/checkpoints.md describes."""

import unittest
from pathlib import Path

import numpy as np
import pytest
from programs import checksum, is_built_with, need

need(is_built_with("OVL_HAVE_HDF5"), "a build with HDF5")
h5py = pytest.importorskip("h5py")

FILE = Path(__file__).with_name("version2.h5")


def numbered(shift):
    """The starting values in wave.c, with the frame."""
    y, x = np.indices((12, 15)) - 1
    return ((x + 3) * 7 + (y + 3) * 29 + 3 * 53 + shift) % 251


class Format(unittest.TestCase):
    def setUp(self):
        self.file = h5py.File(FILE)
        self.addCleanup(self.file.close)

    def stored_checksum(self, path):
        return f"{self.file['checksums'][path][()]:016x}"

    def test_the_seal_has_the_length_and_the_checksum_of_the_head(self):
        content = FILE.read_bytes()
        head = self.file["attributes/app"].id.get_offset()
        total = checksum(np.frombuffer(content[512:head], "u1"))
        lines = f"version 2\nbytes {len(content)}\nhead {head}\nchecksum {total}\n"
        assert content[:512].rstrip(b"\x00").decode() == "liboverlap checkpoint\n" + lines

    def test_each_dataset_has_its_checksum(self):
        for path in (
            "fields/u",
            "fields/c",
            "frames/u/x_low",
            "attributes/traces",
            "rule/fingerprint",
        ):
            assert self.stored_checksum(path) == checksum(self.file[path][()])
        text = np.frombuffer(b"wave\0", "u1")
        assert self.stored_checksum("attributes/app") == checksum(text)

    def test_the_set_up_is_in_its_groups(self):
        assert list(self.file["parameters/gain"]) == [0, 0]
        assert list(self.file["constants"]) == []
        assert list(self.file["rule/periodic"]) == [0, 0, 0]
        assert self.file["rule/fingerprint"].shape == (2,)
        assert list(self.file["walls/u"]) == [0] * 12

    def test_fields_and_frames_are_in_global_order(self):
        fields, second = self.file["fields"], self.file["frames/u"]
        assert dict(self.file.attrs) == {"format_version": 2, "step": 5}
        assert list(fields) == ["c", "u", "u_prev"]
        np.testing.assert_array_equal(fields["c"], numbered(34))
        np.testing.assert_array_equal(fields["u"][0], numbered(51)[0])
        np.testing.assert_array_equal(second["y_high"], numbered(0)[-1:])
        np.testing.assert_array_equal(second["x_low"], numbered(0)[1:-1, :1])
        traces = self.file["attributes/traces"][()].reshape(5, 2)
        assert list(traces[-2:, 1]) == [fields["u_prev"][7, 13], fields["u"][7, 13]]
