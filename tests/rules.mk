# The test suites and the linters. Each installs what it lacks: see tools/need.sh.

NEED = env PYTHON=$(PYTHON) MPICC=$(MPICC) sh tools/need.sh $(TOOLS)
NEEDS := $(addprefix need-,criterion libffi pkg-config clang libfuzzer mpi rust julia python torch oldest-torch cuda dlpack)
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

# Without the CUDA Toolkit, NVRTC and the headers come from NVIDIA's wheels.
ifneq ($(wildcard $(CUDA_HOME)/include/nvrtc.h),)
CUDA_INCLUDE := $(CUDA_HOME)/include
else
NEED_CUDA := need-cuda
CUDA_INCLUDE := $(TOOLS)/cuda/nvidia/cu13/include
NVRTC_ENV := IXVIEW_NVRTC=$(abspath $(TOOLS))/cuda/nvidia/cu13/lib/libnvrtc.so.13
endif

TEST_ENV := $(NVRTC_ENV) IXVIEW_LIBRARY=$(abspath $(SHARED_LIBRARY)) IXVIEW_CACHE_DIR=$(abspath $(BUILD))/kernels
TEST_FLAGS := -std=c11 -D_GNU_SOURCE -Iinclude -Ilib -Itests -Wall -Wextra -g
TEST_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/unit/*.c tests/gpu/*.c))
SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -g1

$(BUILD)/tests/%.o: tests/%.c | need-criterion need-libffi
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(CC) $(TEST_FLAGS) -O1 $(EXTRA_FLAGS) -MMD -MP -c $< -o $@
-include $(TEST_OBJECTS:.o=.d)

# Linked with the objects, since some tests reach inside.
$(BUILD)/tests/criterion: $(TEST_OBJECTS) $(LIB_OBJECTS)
	@$(CC) $(EXTRA_FLAGS) $(LDFLAGS) $^ -o $@ -lcriterion $(SYSTEM_LIBRARIES)

$(BUILD)/tests/libffi: $(BUILD)/tests/packaging/c_callers/libffi.o
	@$(CC) $(LDFLAGS) $^ -o $@ -lffi $(SYSTEM_LIBRARIES)

# Criterion leaves skipped tests out of its summary unless it is verbose, so they are listed from its report.
# The argument is the program; options may follow.
criterion = env $(TEST_ENV) $(1) --jobs 4 --tap=$(firstword $(1)).tap && \
    sed -n 's/^ok - \([^ ]*\).*\# SKIP \(.*\)/skipped \1: \2/p' $(firstword $(1)).tap

PYTEST = env $(TEST_ENV) $(PYTHON) -m pytest -q -rs -p no:cacheprovider

# A folder with rules of its own adds its targets to these.
SUITES := $(addprefix test-,unit sanitizers c-callers official-headers model python julia rust installs)
GPU_SUITES := $(addprefix test-,unit c-callers model python julia rust memcheck racecheck initcheck synccheck)
include $(wildcard tests/*/rules.mk tests/*/*/rules.mk examples/*/rules.mk)

.PHONY: test test-gpu $(sort $(SUITES) $(GPU_SUITES))
test: all $(BUILD)/tests/criterion ## run every suite; GPU tests are skipped if there is no GPU
	@set -e; for suite in $(SUITES); do echo "== $$suite"; $(MAKE) $$suite; done

test-gpu: all $(BUILD)/tests/criterion ## run every suite that has GPU tests; a missing GPU fails
	@set -e; for suite in $(GPU_SUITES); do echo "== $$suite"; IXVIEW_TEST_GPU=1 $(MAKE) $$suite; done

test-unit: $(BUILD)/tests/criterion $(NEED_CUDA)
	@$(call criterion,$<)

# AddressSanitizer's shadow memory is in the CUDA driver's way, so this is the CPU half.
test-sanitizers: $(NEED_CUDA)
	@$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS=-O1 VECTORISE= EXTRA_FLAGS='$(SANITIZERS)' $(BUILD)/sanitized/tests/criterion
	@export ASAN_OPTIONS=abort_on_error=1:allocator_may_return_null=1; \
	    $(call criterion,$(BUILD)/sanitized/tests/criterion --filter '!(gpu*|large*|nvrtc*)')

test-c-callers: all $(BUILD)/tests/libffi need-pkg-config $(NEED_PYTHON) $(NEED_JULIA)
	@env $(TEST_ENV) $(BUILD)/tests/libffi $(abspath $(SHARED_LIBRARY))
	@env $(TEST_ENV) sh tests/packaging/c_callers/install.sh $(BUILD)
	@sh tests/packaging/c_callers/manual.sh $(BUILD) $(PYTHON) $(JULIA)

OFFICIAL_HEADERS := -isystem $(CUDA_INCLUDE) -isystem $(TOOLS)/dlpack/include \
    -isystem "$$($(PYTHON) -c 'import pyarrow; print(pyarrow.get_include())')"

test-official-headers: $(NEED_CUDA) $(NEED_PYTHON) need-dlpack
	@$(CC) -std=c11 -fsyntax-only -Werror -Iinclude -Ilib $(OFFICIAL_HEADERS) $(wildcard tests/packaging/official_headers/*.c)
	@echo "The declarations of CUDA, NVRTC, DLPack and Arrow match the official headers."

test-model: $(SHARED_LIBRARY) $(NEED_PYTHON)
	@$(PYTEST) -n auto tests/model

test-python: $(SHARED_LIBRARY) $(NEED_PYTHON)
	@PYTHONPATH=bindings/python/src $(PYTEST) bindings/python/tests

test-julia: $(SHARED_LIBRARY) $(NEED_JULIA)
	@env $(TEST_ENV) $(JULIA) --startup-file=no --project=bindings/julia bindings/julia/test/runtests.jl

CARGO_IN_CRATE = cd bindings/rust && env MAKEFLAGS= $(TEST_ENV) CARGO_TARGET_DIR=$(abspath $(BUILD))/rust \
    LD_LIBRARY_PATH=$(abspath $(BUILD)):$$LD_LIBRARY_PATH $(CARGO)

test-rust: all $(NEED_CARGO)
	@$(CARGO_IN_CRATE) test --offline --quiet

test-installs: all need-pkg-config $(NEED_PYTHON) $(NEED_JULIA) $(NEED_CARGO)
	@sh bindings/python/tests/install.sh $(PYTHON)
	@env JULIA=$(JULIA) sh bindings/julia/test/install.sh $(SHARED_LIBRARY)
	@env $(TEST_ENV) CARGO=$(CARGO) sh bindings/rust/tests/install.sh $(BUILD)

# The tests left out end the context on purpose, stall a stream, take minutes under the tool, use CUDA in a forked
# child, which hangs under it, or unload a kernel during a capture, which it then invalidates. The slower tools
# take a small run of every skeleton.
sanitize = env $(TEST_ENV) IXVIEW_TEST_GPU=1 compute-sanitizer --tool $(1) --target-processes all --error-exitcode 1 \
    --report-api-errors no $< --jobs 12 --filter '$(2)'

test-memcheck: $(BUILD)/tests/criterion ## run the GPU tests in C under compute-sanitizer's memcheck
	@$(call sanitize,memcheck,gpu_!(trap*|large*|streams*|code_cache*|unread/is_printed_at_exit))

test-racecheck test-initcheck test-synccheck: test-%: $(BUILD)/tests/criterion
	@$(call sanitize,$*,gpu_skeleton*)

C_SOURCES := $(LIB_SOURCES) $(wildcard tests/*/*.c tests/*/*/*.c perf/*/*.c examples/*.c)
C_FILES := $(C_SOURCES) $(wildcard include/*.h lib/*/*.h lib/cuda/kernels/* tests/*/*.h tests/*/*/*.h \
    perf/*/*.h perf/*/*.cpp perf/gpu/peers/* perf/bindings/*/*.cu perf/bindings/*/*/*.cu)
PYTHON_SOURCES := bindings/generate.py bindings/python/src \
    perf $(wildcard tools/*.py tests/packaging/abi_record/*.py examples/*/*.py)
TIDY := $(addprefix tidy/,$(C_SOURCES))

.PHONY: lint lint-c lint-python lint-rust $(TIDY)
lint: lint-c lint-python lint-rust ## check formats, lints, types, includes and the generated layers

$(TIDY): tidy/%: need-clang need-criterion need-libffi need-dlpack $(NEED_CUDA) $(NEED_PYTHON)
	@report=$$(clang-tidy --quiet $* -- $(filter-out -W% -f%,$(LIB_FLAGS)) -Itests -Iperf \
	    $(if $(filter tests/packaging/official_headers/%,$*),$(OFFICIAL_HEADERS)) 2>&1) || \
	    { echo "$$report"; exit 1; }

lint-c: $(TIDY)
	@clang-format --dry-run --Werror $(C_FILES)
	@$(CC) $(LIB_FLAGS) -Werror -fsyntax-only -Iperf -fopenmp $(LIB_SOURCES) $(wildcard perf/*/*.c examples/*.c)

lint-python: $(NEED_PYTHON)
	@$(PYTHON) tools/layers.py
	@$(PYTHON) tools/links.py
	@$(PYTHON) bindings/generate.py --check
	@$(PYTHON) -m ruff check --quiet --no-cache .
	@$(PYTHON) -m ruff format --quiet --no-cache --check .
	@$(PYTHON) -m mypy --strict --cache-dir $(BUILD)/mypy $(PYTHON_SOURCES)

lint-rust: $(SHARED_LIBRARY) $(NEED_CARGO)
	@$(CARGO_IN_CRATE) fmt --check
	@$(CARGO_IN_CRATE) clippy --offline --quiet --all-targets -- -D warnings
	@$(CARGO_IN_CRATE) fmt --check --manifest-path $(abspath perf/bindings/rust/Cargo.toml)
	@$(CARGO_IN_CRATE) clippy --offline --quiet --manifest-path $(abspath perf/bindings/rust/Cargo.toml) -- -D warnings
