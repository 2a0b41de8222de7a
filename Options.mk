# Compilers, paths and architectures. Physics is chosen at run time, never here.
# Override any of these on the command line or in the environment.

MPICXX ?= mpicxx
# Empty builds without the CUDA back end.
NVCC ?= $(shell command -v nvcc)

# The inner loops use this processor's vector width. On a cluster, name the compute nodes'.
CPU_ARCH ?= -march=native
# Compute capabilities to build for, such as "80 90". The last also ships as PTX for newer cards.
GPU_ARCH ?= 90

OPTIMIZE ?= -O3

HDF5_CFLAGS ?= $(shell pkg-config --cflags hdf5)
HDF5_LIBS ?= $(shell pkg-config --libs hdf5)
GSL_LIBS ?= -lgsl -lgslcblas
FFTW_LIBS ?= -lfftw3f
FMT_LIBS ?= -lfmt
