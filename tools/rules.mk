# The tools that tests and linters need, each installed by need.sh when it is first wanted.

NEED = env PYTHON=$(PYTHON) MPICC=$(MPICC) sh tools/need.sh $(TOOLS)
NEEDS := $(addprefix need-,criterion libffi pkg-config ccache clang libfuzzer mpi rust julia newest-julia python torch pyg \
    oldest-torch cuda dlpack cmake gfortran manylinux oldest-python newest-python free-threaded-python)
.PHONY: $(NEEDS)
$(NEEDS): need-%:
	@$(NEED) $*

# Set PYTHON, JULIA or CARGO to use your own. Tools that we installed come last on the path.
export PATH := $(PATH):$(abspath $(TOOLS))/julia/bin:$(abspath $(TOOLS))/rust/bin
NEED_PYTHON := $(if $(PYTHON),,need-python)
PYTHON ?= $(abspath $(TOOLS))/python/bin/python
NEED_JULIA := $(if $(JULIA),,need-julia)
JULIA ?= julia
NEED_CARGO := $(if $(CARGO),,need-rust)
CARGO ?= cargo
need-cuda need-torch: $(NEED_PYTHON)
need-pyg: need-torch

# Without the CUDA Toolkit, NVRTC and the headers come from NVIDIA's wheels.
ifneq ($(wildcard $(CUDA_HOME)/include/nvrtc.h),)
CUDA_INCLUDE := $(CUDA_HOME)/include
else
NEED_CUDA := need-cuda
CUDA_INCLUDE := $(TOOLS)/cuda/nvidia/cu13/include
NVRTC_ENV := IXVIEW_NVRTC=$(abspath $(TOOLS))/cuda/nvidia/cu13/lib/libnvrtc.so.13
endif

OFFICIAL_HEADERS := -isystem $(CUDA_INCLUDE) -isystem $(TOOLS)/dlpack/include \
    -isystem "$$($(PYTHON) -c 'import pyarrow; print(pyarrow.get_include())')"
