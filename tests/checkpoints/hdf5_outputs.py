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
    "édges.h5": ("u", "i4", (4, 7), 1, (-0.5, 0, 0), 0),
    "box.h5": ("u", "f4", (3, 4, 5), 1, (0, 0, 0), 0),
    "vectors.h5": ("u", "f4", (4, 6), 5, (0, 0, 0), 0),
    ' <波> & "12:30".h5': (']]>"<a&b> é', "f8", (4, 6), 1, (0, 0, 0), 0),
}


def values(kind, shape, origin, component):
    z, y, x = np.indices((1, 1, *shape)[-3:]) + np.ceil(origin)[::-1].reshape(3, 1, 1, 1)
    return (x + 7 * y + 29 * z + 3 * component + 50).reshape(shape).astype(kind)


class Outputs(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        written, cls.folder = Path(folder.name, "written"), Path(folder.name, "moved é")
        written.mkdir()
        run(2, "save_samples", written)
        written.rename(cls.folder)

    def reader(self, name):
        reader = xdmf.vtkXdmfReader()
        reader.SetFileName(str((self.folder / name).with_suffix(".xdmf")))
        return reader

    def assert_same(self, got, expected):
        self.assertEqual((got.dtype, got.shape), (expected.dtype, expected.shape))
        np.testing.assert_array_equal(got, expected)

    def test_h5py_reads_each(self):
        self.assertEqual(len(list(self.folder.iterdir())), 2 * len(SAMPLES))
        for name, (dataset, kind, shape, components, origin, time) in SAMPLES.items():
            with self.subTest(name), h5py.File(self.folder / name) as file:
                planes = [values(kind, shape, origin, c) for c in range(components)]
                self.assertEqual(list(file), [dataset])
                self.assert_same(file[dataset][()], np.stack(planes, -1).squeeze())
                self.assertEqual(file[dataset].attrs["time"], time)

    def test_vtk_reads_each_at_its_place_and_time(self):
        for name, (dataset, kind, shape, components, origin, time) in SAMPLES.items():
            with self.subTest(name):
                reader = self.reader(name)
                reader.Update()
                image = reader.GetOutputDataObject(0)
                self.assertEqual(image.GetDimensions(), (*shape[::-1], 1, 1)[:3])
                self.assertEqual(image.GetOrigin(), origin)
                self.assertEqual(reader.GetOutputInformation(0).Get(PIPELINE.TIME_STEPS()), (time,))
                for c in range(components):
                    array = image.GetPointData().GetArray(dataset + f"_{c}" * (components > 1))
                    self.assert_same(to_numpy(array), values(kind, shape, origin, c).ravel())

    def test_vtk_reads_every_second_value(self):
        reader = self.reader("u_1.h5")
        reader.SetStride(2, 2, 1)
        reader.Update()
        got = to_numpy(reader.GetOutputDataObject(0).GetPointData().GetArray("u"))
        self.assert_same(got, values("f8", (6, 8), (-1, -1, 0), 0)[::2, ::2].ravel())


if __name__ == "__main__":
    unittest.main()
