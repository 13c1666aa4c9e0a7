# The benchmarks. Their peers need OpenMP and a C++ compiler, and those on a GPU need nvcc and libffi.

NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard $(CUDA_HOME)/bin/nvcc))
NVCC_ARCH ?= native
PERF_BUILD := $(BUILD)/perf
PERF_HEADERS := $(wildcard perf/*/*.h perf/gpu/peers/*h)
PERF_FLAGS := -O3 -Iinclude -Iperf
PERF_LIBRARIES := -L$(BUILD) -lixview -lm -Xlinker --enable-new-dtags -Xlinker -rpath -Xlinker $(abspath $(BUILD))
perf_objects = $(patsubst perf/%,$(PERF_BUILD)/objects/%.o,$(basename $(wildcard $(1)) perf/harness/bench.c))

$(PERF_BUILD)/objects/%.o: perf/%.c $(PERF_HEADERS) include/ixview.h
	@mkdir -p $(@D)
	@$(CC) -std=c11 -D_GNU_SOURCE $(PERF_FLAGS) $(WARNINGS) -fopenmp -fPIC $(EXTRA_FLAGS) -c $< -o $@

$(PERF_BUILD)/objects/%.o: perf/%.cpp $(PERF_HEADERS)
	@mkdir -p $(@D)
	@$(CXX) $(PERF_FLAGS) -Wall -Wextra -fopenmp -c $< -o $@

# Without a GPU, nvcc takes "native" as its default architecture and warns.
$(PERF_BUILD)/objects/%.o: perf/%.cu $(wildcard perf/harness/*.h perf/gpu/peers/*h)
	@mkdir -p $(@D)
	@$(NVCC) $(PERF_FLAGS) -arch=$(NVCC_ARCH) -c $< -o $@

$(PERF_BUILD)/objects/gpu/small_calls.o: | need-libffi

# All that a run needs is in bin/, which can be copied to another machine.
$(PERF_BUILD)/bin/cpu: $(call perf_objects,perf/cpu/*.c perf/cpu/*.cpp) $(SHARED_LIBRARY)
	@mkdir -p $(@D)
	@$(CXX) -fopenmp $(filter %.o,$^) -o $@ $(PERF_LIBRARIES)

$(PERF_BUILD)/bin/gpu: $(call perf_objects,perf/gpu/*.c perf/gpu/peers/*.cu) $(SHARED_LIBRARY)
	@mkdir -p $(@D)
	@$(NVCC) -arch=$(NVCC_ARCH) $(filter %.o,$^) -o $@ $(PERF_LIBRARIES) -lffi

$(PERF_BUILD)/bin/libfrom_c.so: $(call perf_objects,perf/bindings/*.c) $(SHARED_LIBRARY)
	@mkdir -p $(@D)
	@$(CC) -shared $(filter %.o,$^) -o $@ $(PERF_LIBRARIES)

$(PERF_BUILD)/bin/libloops.so: $(PERF_BUILD)/objects/kernels/loops.o
	@mkdir -p $(@D)
	@$(CC) -shared -fopenmp $< -o $@ -lm

$(PERF_BUILD)/bin/libkernels.so: $(wildcard perf/kernels/*.cu perf/kernels/*h)
	@mkdir -p $(@D)
	@$(NVCC) $(PERF_FLAGS) -arch=$(NVCC_ARCH) -shared -Xcompiler -fPIC $(filter %.cu,$^) -o $@

PERF_PROGRAMS := cpu libfrom_c.so libloops.so $(if $(NVCC),gpu libkernels.so)
PERF_ROWS ?= $(PERF_BUILD)/rows.jsonl

.PHONY: perf perf-build perf-rust perf-docs perf-compare
perf-rust: all $(NEED_CARGO)
	@$(CARGO_IN_CRATE) build --release --offline --quiet --manifest-path $(abspath perf/bindings/rust/Cargo.toml)
	@install -D $(BUILD)/rust/release/ixview-perf $(PERF_BUILD)/bin/rust

perf-build: $(PYTHON_PACKAGE) $(addprefix $(PERF_BUILD)/bin/,$(PERF_PROGRAMS)) perf-rust ## build the benchmarks (NVCC_ARCH)

perf: perf-build $(NEED_PYTHON) $(NEED_JULIA) ## run the benchmarks (PERF_PARTS), and rewrite the tables that they measured
	@env $(NVRTC_ENV) JULIA=$(JULIA) NVCC=$(NVCC) $(PYTHON) -m perf measure --build $(BUILD) --rows $(PERF_ROWS) \
	    $(PERF_PARTS); status=$$?; $(PYTHON) -m perf docs $(PERF_ROWS) && exit $$status

perf-docs: $(NEED_PYTHON) ## rewrite the manual's tables from the rows of an earlier run (PERF_ROWS)
	@$(PYTHON) -m perf docs $(PERF_ROWS)

perf-compare: $(NEED_PYTHON) ## compare the rows in PERF_ROWS with those in PERF_BASELINE
	@$(PYTHON) -m perf compare $(PERF_BASELINE) $(PERF_ROWS)
