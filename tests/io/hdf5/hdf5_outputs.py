"""HDF5 outputs as h5py and VTK's XDMF reader see them."""

import numpy as np
import pytest
from programs import FolderTest, assert_same_bits, is_built_with, need, run

need(is_built_with("OVL_HAVE_HDF5"), "a build with HDF5")
h5py = pytest.importorskip("h5py")
xdmf = pytest.importorskip("vtkmodules.vtkIOXdmf2")
to_numpy = pytest.importorskip("vtkmodules.util.numpy_support").vtk_to_numpy
PIPELINE = pytest.importorskip(
    "vtkmodules.vtkCommonExecutionModel"
).vtkStreamingDemandDrivenPipeline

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


class Outputs(FolderTest):
    def setUp(self):
        super().setUp()
        (written := self.folder / "written").mkdir()
        assert "HDF5" not in run(2, "tests/io/hdf5/save_samples", written, status=0).stderr
        self.folder = written.rename(self.folder / "moved é")

    def test_h5py_reads_each(self):
        assert len(list(self.folder.iterdir())) == 2 * len(SAMPLES)
        for name, (dataset, kind, shape, components, origin, time) in SAMPLES.items():
            with self.subTest(name), h5py.File(self.folder / name) as file:
                assert list(file) == [dataset]
                assert_same_bits(file[dataset][()], values(kind, shape, components, origin))
                assert file[dataset].attrs["time"] == time

    def test_vtk_reads_each_at_its_place_and_time(self):
        for name, (dataset, kind, shape, components, origin, time) in SAMPLES.items():
            with self.subTest(name):
                reader = xdmf.vtkXdmfReader()
                reader.SetFileName(str((self.folder / name).with_suffix(".xdmf")))
                reader.Update()
                image = reader.GetOutputDataObject(0)
                assert image.GetDimensions() == (*shape[::-1], 1, 1)[:3]
                assert image.GetOrigin() == origin
                assert reader.GetOutputInformation(0).Get(PIPELINE.TIME_STEPS()) == (time,)
                got = to_numpy(image.GetPointData().GetArray(dataset))
                expected = values(kind, shape, components, origin)
                assert_same_bits(got, expected.reshape(-1, components).squeeze())
