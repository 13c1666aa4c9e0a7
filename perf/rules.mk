# The benchmarks. Those for the GPU need nvcc, for the peers, and libffi.

NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard $(CUDA_HOME)/bin/nvcc))
PERF_FLAGS := -std=c11 -D_GNU_SOURCE -Iinclude $(WARNINGS)
CPU_PROGRAMS := $(BUILD)/perf/cpu $(BUILD)/perf/cpu_random $(BUILD)/perf/cpu_functors
PERF_PROGRAMS := $(CPU_PROGRAMS) $(if $(NVCC),$(BUILD)/perf/gpu)

$(BUILD)/perf/%.o: perf/%.c $(wildcard perf/*.h) include/ixview.h
	@mkdir -p $(@D)
	@$(CC) $(PERF_FLAGS) -O3 -fPIC $(EXTRA_FLAGS) -c $< -o $@

$(BUILD)/perf/gpu_small_calls.o: | need-libffi

# Without a GPU, nvcc takes "native" as its default architecture and warns.
$(BUILD)/perf/%.o: perf/%.cu $(wildcard perf/*.h perf/*.cuh)
	@mkdir -p $(@D)
	@$(NVCC) -O3 -arch=native -Iinclude -c $< -o $@

$(CPU_PROGRAMS): %: %.o $(BUILD)/perf/bench.o $(SHARED_LIBRARY)
	@$(CC) $(filter %.o,$^) -o $@ -L$(BUILD) -lixview -Wl,-rpath,'$$ORIGIN/..'

$(BUILD)/perf/gpu: $(patsubst %.c,$(BUILD)/%.o,$(wildcard perf/gpu*.c)) $(BUILD)/perf/bench.o \
    $(patsubst %.cu,$(BUILD)/%.o,$(wildcard perf/*.cu)) $(SHARED_LIBRARY)
	@$(NVCC) $(filter %.o,$^) -o $@ -L$(BUILD) -lixview -lffi -Xlinker -rpath,$(abspath $(BUILD))

$(BUILD)/perf/libfrom_c.so: $(BUILD)/perf/from_c.o $(BUILD)/perf/bench.o $(SHARED_LIBRARY)
	@$(CC) -shared $(filter %.o,$^) -o $@ -L$(BUILD) -lixview -Wl,-rpath,'$$ORIGIN/..'

# Each part adds lines of JSON to ROWS. They run one at a time, so that none disturbs another.
PERF_PARTS ?= c python sweep julia rust
ROWS := $(abspath $(BUILD))/perf/rows.jsonl
FROM_C := $(BUILD)/perf/libfrom_c.so
PERF_PYTHON = env $(TEST_ENV) PYTHONPATH=bindings/python/src $(PYTHON)

.PHONY: perf rows-c rows-python rows-sweep rows-julia rows-rust
perf: $(FROM_C) $(NEED_PYTHON) ## measure the speed goals; also writes build/perf.json and build/sweep.svg
	@rm -f $(ROWS)
	@set -e; for part in $(PERF_PARTS); do $(MAKE) rows-$$part; done
	@$(PYTHON) perf/report.py $(ROWS) $(BUILD)/perf.json

rows-c: $(PERF_PROGRAMS)
	@$(if $(NVCC),,echo "Skipping the GPU rows in C: their peers need nvcc, which was not found.")
	@set -e; for program in $^; do NVCC=$(NVCC) $$program; done >>$(ROWS)

rows-python: $(FROM_C)
	@set -e; for script in $(wildcard perf/against_*.py); do $(PERF_PYTHON) $$script; done >>$(ROWS)

rows-sweep: $(FROM_C)
	@$(PERF_PYTHON) perf/sweep.py $(BUILD)/sweep.svg >>$(ROWS)

rows-julia: $(FROM_C) $(NEED_JULIA)
	@env $(TEST_ENV) $(JULIA) --startup-file=no --project=bindings/julia perf/from_julia.jl >>$(ROWS)
	@env $(TEST_ENV) $(JULIA) --startup-file=no --project=bindings/julia perf/poisson.jl >>$(ROWS)

rows-rust: all $(FROM_C) $(NEED_CARGO)
	@$(CARGO_IN_CRATE) run --release --offline --quiet --manifest-path $(abspath perf/rust/Cargo.toml) >>$(ROWS)
