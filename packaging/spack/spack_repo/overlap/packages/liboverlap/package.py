from pathlib import Path

from spack.package import conflicts, depends_on, extends, license, variant, version, when
from spack_repo.builtin.build_systems.autotools import AutotoolsPackage
from spack_repo.builtin.build_systems.cuda import CudaPackage

# The variants that name a library, each with its package.
LIBRARIES = {
    "cuda": "cuda",
    "nccl": "nccl",
    "hdf5": "hdf5",
    "netcdf": "netcdf-c",
    "png": "libpng",
    "sleef": "sleef",
}


class Liboverlap(AutotoolsPackage, CudaPackage):
    """Stencils and halo exchange on many GPUs or CPUs, for C, C++, Fortran and Python."""

    git = Path(__file__).resolve().parents[6].as_uri()  # the checkout that holds this recipe

    license("MIT")

    version("main", branch="main")

    variant("nccl", default=True, when="+cuda", description="Exchange halos by NCCL")
    variant("hdf5", default=True, description="Checkpoints and .h5 files")
    variant("netcdf", default=False, description="netCDF inputs")
    variant("png", default=True, description="Pictures of fields")
    variant("sleef", default=True, when="target=x86_64:", description="Vectorised maths functions")
    variant("fortran", default=False, description="The Fortran module")
    variant("python", default=True, description="The Python package")

    depends_on("c", type="build")
    depends_on("cxx", type="build", when="+cuda")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("autoconf@2.69:", type="build")
    depends_on("automake@1.14:", type="build")
    depends_on("libtool", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("python@3.9:", type=("build", "run"))  # for the bindings and overlap-scale

    depends_on("mpi@3:")
    depends_on("cuda@12:", when="+cuda")
    depends_on("hdf5@1.10.2: +mpi", when="+hdf5")
    depends_on("netcdf-c@4.4: +shared", when="+netcdf")
    depends_on("libpng@1.6:", when="+png")
    depends_on("sleef@3.5:", when="+sleef")
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"nccl@2.14: +cuda cuda_arch={arch}", when=f"+nccl cuda_arch={arch}")

    with when("+python"):
        extends("python")
        depends_on("py-numpy@1.21:", type="run")

    conflicts("cuda_arch=none", when="+cuda", msg="name your GPUs, as in cuda_arch=90")

    def configure_args(self) -> "list[str]":  # quoted, as Spack runs on Python 3.6
        spec, mpi = self.spec, self.spec["mpi"]
        args = [f"CC={mpi.mpicc}", *self.with_or_without("fortran")]
        for name, package in LIBRARIES.items():
            wanted = spec.satisfies(f"+{name}")
            args.append(f"--with-{name}={spec[package].prefix}" if wanted else f"--without-{name}")
        if spec.satisfies("+cuda"):
            args.append(f"--with-cuda-archs={','.join(spec.variants['cuda_arch'].value)}")
        if spec.satisfies("+fortran"):
            args.append(f"FC={mpi.mpifc}")
        if spec.satisfies("+python"):
            args.append(f"--with-python-dir={python_platlib}")  # noqa: F821 (`extends` sets it)
        else:
            args.append("--without-python-dir")
        return args
