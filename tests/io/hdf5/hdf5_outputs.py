"""HDF5 outputs as h5py and VTK's XDMF reader see them."""

import tempfile
import unittest
from pathlib import Path

import numpy as np
from hdf5_support import need, run

h5py = need("h5py")
xdmf = need("vtkmodules.vtkIOXdmf2")
to_numpy = need("vtkmodules.util.numpy_support").vtk_to_numpy
PIPELINE = need("vtkmodules.vtkCommonExecutionModel").vtkStreamingDemandDrivenPipeline

# The dataset, its type, its shape, its components, where its first value lies, and the time.
SAMPLES = {
    "u_1.h5": ("u", "f8", (6, 8), 1, (-1, -1, 0), 0.1),
    "u_2.H5": ("u", "f8", (6, 8), 1, (-1, -1, 0), 1e15),
    "line.hdf5": ("u", "u1", (9,), 1, (0, 0, 0), 0),
    "édges.h5": ("ω", "i4", (4, 7), 1, (-0.5, 0, 0), 0),
    "box.h5": ("u", "f4", (3, 4, 5), 1, (0, 0, 0), 0),
    "vectors.h5": ("u", "f4", (4, 6), 5, (0, 0, 0), 0),
    ' <波> & "12:30".h5': (']]>"<a&b> é', "f8", (4, 6), 1, (0, 0, 0), 0),
}


def values(kind, shape, components, origin):
    z, y, x, c = np.indices((1, 1, *shape, components)[-4:])
    first = np.dot(np.ceil(origin), (1, 7, 29)) + 50
    return (first + x + 7 * y + 29 * z + 3 * c).squeeze().astype(kind)


class Outputs(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        written, cls.folder = Path(folder.name, "written"), Path(folder.name, "moved é")
        written.mkdir()
        run(2, "save_samples", written)
        written.rename(cls.folder)

    def assert_same(self, got, expected):
        self.assertEqual((got.dtype, got.shape), (expected.dtype, expected.shape))
        np.testing.assert_array_equal(got, expected)

    def test_h5py_reads_each(self):
        self.assertEqual(len(list(self.folder.iterdir())), 2 * len(SAMPLES))
        for name, (dataset, kind, shape, components, origin, time) in SAMPLES.items():
            with self.subTest(name), h5py.File(self.folder / name) as file:
                self.assertEqual(list(file), [dataset])
                self.assert_same(file[dataset][()], values(kind, shape, components, origin))
                self.assertEqual(file[dataset].attrs["time"], time)

    def test_vtk_reads_each_at_its_place_and_time(self):
        for name, (dataset, kind, shape, components, origin, time) in SAMPLES.items():
            with self.subTest(name):
                reader = xdmf.vtkXdmfReader()
                reader.SetFileName(str((self.folder / name).with_suffix(".xdmf")))
                reader.Update()
                image = reader.GetOutputDataObject(0)
                self.assertEqual(image.GetDimensions(), (*shape[::-1], 1, 1)[:3])
                self.assertEqual(image.GetOrigin(), origin)
                self.assertEqual(reader.GetOutputInformation(0).Get(PIPELINE.TIME_STEPS()), (time,))
                got = to_numpy(image.GetPointData().GetArray(dataset))
                expected = values(kind, shape, components, origin)
                self.assert_same(got, expected.reshape(-1, components).squeeze())


if __name__ == "__main__":
    unittest.main()
