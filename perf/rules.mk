# The benchmarks. Those for the GPU need nvcc, for the peers, and libffi.

NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard $(CUDA_HOME)/bin/nvcc))
PERF_FLAGS := -std=c11 -D_GNU_SOURCE -Iinclude $(WARNINGS)
CPU_PROGRAMS := $(BUILD)/perf/cpu $(BUILD)/perf/cpu_random
PERF_PROGRAMS := $(CPU_PROGRAMS) $(if $(NVCC),$(BUILD)/perf/gpu)

$(BUILD)/perf/%.o: perf/%.c $(wildcard perf/*.h) include/ixview.h
	@mkdir -p $(@D)
	@$(CC) $(PERF_FLAGS) -O3 -fPIC $(EXTRA_FLAGS) -c $< -o $@

$(BUILD)/perf/gpu_small_calls.o: | need-libffi

# Without a GPU, nvcc takes "native" as its default architecture and warns.
$(BUILD)/perf/peers.o: perf/peers.cu $(wildcard perf/*.h)
	@mkdir -p $(@D)
	@$(NVCC) -O3 -arch=native -Iinclude -c $< -o $@

$(CPU_PROGRAMS): %: %.o $(BUILD)/perf/bench.o $(SHARED_LIBRARY)
	@$(CC) $(filter %.o,$^) -o $@ -L$(BUILD) -lixview -Wl,-rpath,'$$ORIGIN/..'

$(BUILD)/perf/gpu: $(patsubst %.c,$(BUILD)/%.o,$(wildcard perf/gpu*.c)) $(BUILD)/perf/bench.o $(BUILD)/perf/peers.o \
    $(SHARED_LIBRARY)
	@$(NVCC) $(filter %.o,$^) -o $@ -L$(BUILD) -lixview -lffi -Xlinker -rpath,$(abspath $(BUILD))

$(BUILD)/perf/libfrom_c.so: $(BUILD)/perf/from_c.o $(BUILD)/perf/bench.o $(SHARED_LIBRARY)
	@$(CC) -shared $(filter %.o,$^) -o $@ -L$(BUILD) -lixview -Wl,-rpath,'$$ORIGIN/..'

.PHONY: perf
perf: $(PERF_PROGRAMS) $(NEED_PYTHON) ## measure the speed goals against their peers; also writes build/perf.json
	@$(if $(NVCC),,echo "Skipping the GPU rows in C: their peers need nvcc, which was not found.")
	@set -e; for program in $(PERF_PROGRAMS); do $$program; done >$(BUILD)/perf/rows.jsonl
	@set -e; for script in $(wildcard perf/against_*.py); do \
	    env $(TEST_ENV) PYTHONPATH=bindings/python/src $(PYTHON) $$script; done >>$(BUILD)/perf/rows.jsonl
	@$(PYTHON) perf/report.py $(BUILD)/perf/rows.jsonl $(BUILD)/perf.json
