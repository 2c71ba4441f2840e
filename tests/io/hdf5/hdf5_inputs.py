"""Arrays as h5py and netCDF4 save them, and files that hold something else."""

import itertools
import re
import unittest
from pathlib import Path

import numpy as np
import pytest
from copies import ARGUMENT, OK, copy_arrays
from programs import FolderTest, assert_same_bits, is_built_with, need

need(is_built_with("OVL_HAVE_HDF5"), "a build with HDF5")
h5py = pytest.importorskip("h5py")
netcdf = pytest.importorskip("netCDF4")

HAS_NETCDF = is_built_with("OVL_NETCDF_SONAME")
needs_netcdf = unittest.skipUnless(HAS_NETCDF, "this build has no netCDF")
VALUES = np.random.default_rng(1).random((5, 7)) * 100


def loaded(array):
    """In the type that ovl_file_describe gives it."""
    kind = array.dtype.str[1:]
    return np.asarray(array).astype(kind if kind in ("f4", "i4", "u1") else "f8")


class Inputs(FolderTest):
    suffix = " 12:30 é"

    def setUp(self):
        super().setUp()
        self.paths = (self.folder / f"{n}.dat" for n in itertools.count())

    def hdf5(self, contents, attributes=(), file_options=(), **options):
        path = next(self.paths)
        with h5py.File(path, "w", **dict(file_options)) as file:
            for name, what in (contents if isinstance(contents, dict) else {"u": contents}).items():
                if isinstance(what, (h5py.SoftLink, h5py.ExternalLink)):
                    file[name] = what
                else:
                    file.create_dataset(name, data=what, **options).attrs.update(attributes)
        return path

    def nc(self, values, kind, attributes=(), form="NETCDF4", rows=5, **options):
        """A variable of (time, y, x) with its coordinates. It stores the values as they are."""
        path = next(self.paths)
        with netcdf.Dataset(path, "w", format=form) as file:
            for name, length in ("time", None), ("y", 5), ("x", 7):
                file.createDimension(name, length)
                file.createVariable(name, "f4", name)[:] = np.arange(length or 1)
            variable = file.createVariable("u", kind, ("time", "y", "x"), **options)
            variable.setncatts(dict(attributes))
            variable.set_auto_maskandscale(False)
            variable[0, :rows] = values[:rows]
        return path

    def copy(self, names):
        for name in names:  # the copy of FILE:group/dataset goes into a folder
            Path(name).parent.mkdir(parents=True, exist_ok=True)
        return copy_arrays(names, "own", 2)

    def assert_loaded(self, cases):
        for (name, array), result in zip(cases.items(), self.copy(cases), strict=True):
            with self.subTest(name=name, type=array.dtype):
                assert result == (OK, "")
                assert_same_bits(np.load(f"{name}.copy.npy"), loaded(array))

    def assert_refused(self, cases):
        for pattern, (status, message) in zip(cases.values(), self.copy(cases), strict=True):
            with self.subTest(pattern):
                assert status == ARGUMENT, message
                assert re.search(r"\d\.dat.*" + pattern, message)

    def test_any_type_layout_and_place_in_hdf5(self):
        kinds = [order + kind for order in "<>" for kind in "?bBhHiIqQefd"]
        cases = {self.hdf5(VALUES.astype(kind)): VALUES.astype(kind) for kind in kinds}
        halves = np.arange(1 << 16, dtype="u2").view("f2").reshape(256, 256)
        halves = np.where(np.isnan(halves), np.float16(0), halves)
        large = np.tile(VALUES, (300, 110))  # more than a piece on each rank
        signs = np.sign(VALUES - 50).astype("i2")
        decoys = {"x": np.arange(7), "one": [[1]], "names": np.full((2, 3), b"a")}
        several = self.hdf5({"a/u": VALUES, "b:c": -VALUES, "link": h5py.SoftLink("/a/u")})
        cases |= {
            self.hdf5(halves): halves,
            self.hdf5(signs, dtype=h5py.enum_dtype({"down": -1, "up": 1}, ">i2")): signs,
            self.hdf5(large, chunks=(700, 300), compression="gzip", compression_opts=1): large,
            self.hdf5(VALUES, chunks=(2, 3), shuffle=True, fletcher32=True): VALUES,
            self.hdf5(VALUES.reshape(1, 5, 1, 7, 1)): VALUES,
            self.hdf5(VALUES, file_options={"userblock_size": 1024}): VALUES,
            self.hdf5(VALUES, fillvalue=VALUES[0, 0]): VALUES,
            self.hdf5({"deep/down/é": VALUES, **decoys}): VALUES,
            f"{several}:/a/u": VALUES,
            f"{several}:a": VALUES,
            f"{several}:b:c": -VALUES,
            f"{several}:link": VALUES,
        }
        self.assert_loaded(cases)

    def matlab(self, contents, kind="double"):
        """As MATLAB's save -v7.3 lays it out."""
        turned = {name: np.asarray(array).T for name, array in contents.items()}
        return self.hdf5(turned, {"MATLAB_class": np.bytes_(kind)}, {"userblock_size": 512})

    def test_matlab_matrices_keep_their_rows(self):
        cube = np.stack([VALUES, -VALUES], axis=-1)
        large = np.tile(VALUES, (300, 110))
        self.assert_loaded(
            {
                self.matlab({"c": VALUES[:5, :5], "dt": [[0.1]], "x": [np.arange(7)]}): VALUES[
                    :5, :5
                ],
                self.matlab({"c": large, "#refs#/a": VALUES}): large,
                f"{self.matlab({'c': cube})}:c[:, :, 1]": -VALUES,
            }
        )
        self.assert_refused({self.matlab({"name": np.full((1, 7), 65, "u2")}, "char"): "strings"})

    def test_a_part_can_be_picked(self):
        wind = np.arange(6).reshape(2, 3, 1, 1) + VALUES
        path, bare = self.hdf5({"wind": wind, "wind[0]": VALUES}), next(self.paths)
        with bare.open("wb") as file:
            np.save(file, np.asfortranarray(wind))
        self.assert_loaded(
            {
                f"{path}:wind[1,2]": wind[1, 2],
                f"{path}:wind[-1, 0, :, :]": wind[-1, 0],
                f"{path}:wind[0,:,:,4]": wind[0, :, :, 4],
                f"{path}:wind[0]": VALUES,
                f"{bare}:[1,1]": wind[1, 1],
            }
        )
        self.assert_refused(
            {
                f"{path}:wind[2,0]": r"index 2, but .* \(2, 3, 5, 7\)",
                f"{path}:wind[0,0,0,0,0]": "5 indices",
                f"{path}:wind[0:2]": "no dataset",
            }
        )

    def grid_file(self, *variables, form="NETCDF4"):
        """Each is a name, its dimensions and its attributes. Time has three steps."""
        path = next(self.paths)
        with netcdf.Dataset(path, "w", format=form) as file:
            for name, length in ("time", 3), ("y", 5), ("x", 7), ("two", 2):
                file.createDimension(name, length)
            for name, axes, attributes in variables:
                variable = file.createVariable(name, "f8", axes.split())
                variable.setncatts(attributes)
                variable[:] = np.resize(VALUES if name.endswith("c") else 1, variable.shape)
        return path

    @needs_netcdf
    def test_what_describes_the_grid_is_never_the_data(self):
        notes = {"coordinates": "a b", "cell_measures": "area: size"}
        grid = [(name, "y x", {}) for name in ("a", "b", "size", "cell_area")]
        grid += [("x", "x", {"bounds": "ends"}), ("ends", "x two", {}), ("y_bnds", "y two", {})]
        grid += [("phi", "y x", {"standard_name": "latitude"})]
        series = self.grid_file(("c", "time y x", notes), *grid)
        nested = self.grid_file(("g/h/c", "y x", {}), ("other", "y x", {}))
        self.assert_loaded(
            {
                self.grid_file(("c", "y x", notes), *grid): VALUES,
                self.grid_file(("c", "y x", notes), *grid, form="NETCDF3_CLASSIC"): VALUES,
                f"{series}:[2]": VALUES,
                f"{series}:cell_area": np.ones((5, 7)),
                f"{nested}:g": VALUES,
                f"{nested}:/g/h/c": VALUES,
            }
        )
        self.assert_refused(
            {
                series: r"shape \(3, 5, 7\).*pick a part",
                self.grid_file(
                    ("c", "time y x", {}), ("mask", "y x", {})
                ): r"several .*\(c, mask\)",
                self.grid_file(("cell_area", "y x", {})): "no data beside its coordinates",
                f"{nested}:c": "no dataset 'c'; pick one of other, g/h/c",
            }
        )

    @needs_netcdf
    def test_missing_values_and_short_files_are_refused(self):
        holed = np.where(VALUES > 90, 1e20, VALUES)
        cases = {
            self.nc(holed, "f8", fill_value=1e20): r"missing values.*1e\+20.*--missing",
            self.nc(np.where(VALUES > 90, np.nan, VALUES), "f4", fill_value=np.nan): "value nan",
            self.nc(VALUES, "f4", rows=4): "missing values",
            self.nc(VALUES, "f4", rows=4, form="NETCDF3_CLASSIC"): "missing values",
            self.nc(VALUES, "i2", {"scale_factor": 2.0}, rows=4): "missing values.*-32767",
            self.nc(
                holed, "f8", {"valid_range": [0.0, 100.0]}
            ): "outside its valid range, 0 to 100",
            self.nc(VALUES, "i2", {"valid_min": np.int16(50)}): "outside its valid range",
            self.nc(VALUES, "f8", {"valid_range": [1.0]}): "valid_range that is not two numbers",
        }
        for form in "NETCDF4", "NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA":
            short = self.nc(VALUES, "f8", {"units": "m"}, form=form)
            short.write_bytes(short.read_bytes()[:-8])
            cases[short] = "truncated"
        self.assert_refused(cases)

    @needs_netcdf
    def test_what_was_never_written_is_not_data(self):
        linked = self.nc(VALUES, "f4", rows=3)
        with h5py.File(linked, "a") as file:
            file["elsewhere"] = h5py.ExternalLink("other.h5", "u")
        padded = self.nc(VALUES, "f4", form="NETCDF3_CLASSIC")
        for room in "x" * 1000, "":  # a header that shrinks leaves the values where they were
            with netcdf.Dataset(padded, "a") as file:
                file.history = room
        padded.write_bytes(padded.read_bytes()[:-40])
        wide = {"scale_factor": 0.01, "valid_range": np.float32([0, 10000])}
        self.assert_refused(
            {
                linked: "missing values",
                self.hdf5({"u": None}, shape=(5, 7), dtype="f4", fillvalue=-9999): "value -9999",
                self.nc(VALUES, "i2", {"_Unsigned": "true"}, rows=3): "value 32769",
                self.nc(VALUES * 300, "i2", wide): "valid range, 0 to 10000",
                padded: "truncated",
            }
        )

    @needs_netcdf
    def test_files_that_netcdf_itself_would_misread(self):
        short, added = next(self.paths), self.nc(VALUES, "f8")
        with netcdf.Dataset(short, "w") as file:
            file.createDimension("y", 5)
            file.createDimension("t", None)
            file.createVariable("u", "f8", ("y", "t"))[:] = VALUES
            file.createVariable("t", "f8", "t")[:] = np.arange(9)
        with h5py.File(added, "a") as file:
            file["wet"] = VALUES > 50
        self.assert_loaded({short: VALUES, f"{added}:wet": VALUES > 50})

    @needs_netcdf
    def test_netcdf_gives_what_its_own_library_reads(self):
        whole = (VALUES * 2 - 100).astype("i1")
        paths = [
            self.nc(VALUES, "f8", zlib=True),
            self.nc(VALUES, ">f4", form="NETCDF4_CLASSIC", endian="big", fill_value=np.nan),
            self.nc(whole, "i4", {"missing_value": [-999, -998]}, fill_value=-997),
            self.nc(whole, "i2", {"scale_factor": 0.1, "add_offset": 273.15}),
            self.nc(whole, "i2", {"scale_factor": np.float32(0.1), "add_offset": np.float32(3.3)}),
            self.nc(whole, "i4", {"scale_factor": np.float32(0.1)}),
            self.nc(whole, "i1", {"_Unsigned": "true"}),
            self.nc(whole, "i2", {"_Unsigned": "true", "add_offset": 0.5}),
            self.nc(np.full((5, 7), 255), "u1", fill_value=False),
            self.nc(VALUES, "f4", {"valid_range": np.float32([0, 100])}, form="NETCDF3_CLASSIC"),
            self.nc(whole, "i2", {"scale_factor": 0.5}, form="NETCDF3_64BIT_OFFSET"),
            self.nc(VALUES, "i8", form="NETCDF3_64BIT_DATA"),
        ]
        cases = {}
        for path in paths:
            with netcdf.Dataset(path) as file:
                cases[path] = cases[f"{path}:u"] = np.asarray(file["u"][0])
        self.assert_loaded(cases)

    def test_coordinates_are_known_in_any_spelling(self):
        named_above = self.hdf5({"yc": VALUES, "u": -VALUES})
        with h5py.File(named_above, "a") as file:
            file.attrs["coordinates"] = "xc yc"
        self.assert_loaded({named_above: -VALUES})
        by_units = self.hdf5({"XLAT": VALUES}, {"units": "degree_north"})
        self.assert_refused({by_units: "no data", self.hdf5({"Latitude": VALUES}): "no data"})

    def test_anything_else_gets_its_cause_and_the_way_out(self):
        plain, short, damaged = (
            self.hdf5(VALUES),
            self.hdf5(VALUES),
            self.hdf5(VALUES, fletcher32=True),
        )
        short.write_bytes(short.read_bytes()[:-8])
        damaged.write_bytes(damaged.read_bytes().replace(VALUES[2, 2].tobytes(), bytes(8)))
        link = self.hdf5({"u": h5py.ExternalLink(plain, "/u"), "v": h5py.SoftLink("/u")})
        virtual, layout = next(self.paths), h5py.VirtualLayout(VALUES.shape, "f8")
        layout[:] = h5py.VirtualSource(plain, "u", VALUES.shape)
        with h5py.File(virtual, "w") as file:
            file.create_virtual_dataset("u", layout)
        holed = np.where(VALUES > 90, 1e20, VALUES)
        self.assert_refused(
            {
                self.hdf5({"a": VALUES, "g/b": VALUES}): r"several .* \(a, g/b\); pick one.*dat:a",
                self.hdf5({f"u{n}": VALUES for n in range(99)}): r"several .*, \.\.\.\); pick",
                self.hdf5({"a": [1, 2], "b": [3, 4]}): "none of two axes",
                self.hdf5({}): "no dataset",
                f"{plain}:v": "no dataset 'v'; pick one of u",
                f"{self.hdf5({'u': h5py.SoftLink('/u')})}:u": "no dataset 'u'",
                self.hdf5(VALUES + 1j): "complex.*real part",
                self.hdf5(np.zeros((5, 7), "i4,f4,f4")): "records; save one member",
                self.hdf5(np.full((5, 7), b"a")): "strings",
                self.hdf5(VALUES.astype(np.longdouble)): "more than 64 bits",
                self.hdf5(np.zeros((0, 7))): "empty",
                self.hdf5(h5py.Empty("f8")): "empty",
                self.hdf5(VALUES, compression="lzf"): r"filter 32000 \(lzf\).*gzip",
                short: "truncated",
                damaged: "damaged",
                link: "links to other files",
                f"{link}:u": "link to another file.*0.dat:/u",
                f"{link}:v": "link to another file",
                virtual: "values in other files",
                self.hdf5(VALUES, external=next(self.paths)): "values in other files",
                self.hdf5(VALUES, {"scale_factor": "0.1"}): "scale_factor that is not a number",
                self.hdf5(holed.astype("f4"), {"missing_value": 1e20}): "missing values",
                self.hdf5(holed, {"valid_max": 100}): "outside its valid range",
            }
        )
