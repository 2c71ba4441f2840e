"""Reads a checkpoint with h5py, and computes its checksums, as docs/checkpoints.md describes."""

import unittest
from pathlib import Path

import numpy as np
from hdf5_support import need

h5py = need("h5py")

FILE = Path(__file__).with_name("version2.h5")


def checksum(array):
    z = array.ravel().view(f"u{array.itemsize}").astype("u8")
    z += np.arange(1, z.size + 1, dtype="u8") * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return int((z ^ z >> np.uint64(31)).sum())


def numbered(shift):
    """The starting values in wave.c, with the frame."""
    y, x = np.indices((12, 15)) - 1
    return ((x + 3) * 7 + (y + 3) * 29 + 3 * 53 + shift) % 251


class Format(unittest.TestCase):
    def setUp(self):
        self.file = h5py.File(FILE)
        self.addCleanup(self.file.close)

    def test_the_seal_has_the_length_and_the_checksum_of_the_head(self):
        content = FILE.read_bytes()
        head = self.file["attributes/app"].id.get_offset()
        total = checksum(np.frombuffer(content[512:head], "u1"))
        lines = f"version 2\nbytes {len(content)}\nhead {head}\nchecksum {total:016x}\n"
        self.assertEqual(content[:512].rstrip(b"\0").decode(), "liboverlap checkpoint\n" + lines)

    def test_each_dataset_has_its_checksum(self):
        for path in (
            "fields/u",
            "fields/c",
            "frames/u/x_low",
            "attributes/traces",
            "rule/fingerprint",
        ):
            self.assertEqual(self.file[f"checksums/{path}"][()], checksum(self.file[path][()]))
        text = np.frombuffer(b"wave\0", "u1")
        self.assertEqual(self.file["checksums/attributes/app"][()], checksum(text))

    def test_the_set_up_is_in_its_groups(self):
        self.assertEqual(list(self.file["parameters/gain"]), [0, 0])
        self.assertEqual(list(self.file["constants"]), [])
        self.assertEqual(list(self.file["rule/periodic"]), [0, 0, 0])
        self.assertEqual(self.file["rule/fingerprint"].shape, (2,))
        self.assertEqual(list(self.file["walls/u"]), [0] * 12)

    def test_fields_and_frames_are_in_global_order(self):
        fields, second = self.file["fields"], self.file["frames/u"]
        self.assertEqual(dict(self.file.attrs), {"format_version": 2, "step": 5})
        self.assertEqual(list(fields), ["c", "u", "u_prev"])
        np.testing.assert_array_equal(fields["c"], numbered(34))
        np.testing.assert_array_equal(fields["u"][0], numbered(51)[0])
        np.testing.assert_array_equal(second["y_high"], numbered(0)[-1:])
        np.testing.assert_array_equal(second["x_low"], numbered(0)[1:-1, :1])
        traces = self.file["attributes/traces"][()].reshape(5, 2)
        self.assertEqual(list(traces[-2:, 1]), [fields["u_prev"][7, 13], fields["u"][7, 13]])


if __name__ == "__main__":
    unittest.main()
