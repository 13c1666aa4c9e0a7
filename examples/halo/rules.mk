# The halo exchange over MPI. Set MPICC and MPIRUN to use another Open MPI.

MPICC ?= mpicc
HALO_FLAGS := -std=c11 -Iinclude $(WARNINGS)
HALO_TEST_FLAGS := -D_POSIX_C_SOURCE=200809L
HALO_SOURCES := $(wildcard examples/halo/*.c examples/halo/tests/*.c)
HALO_HEADERS := $(wildcard examples/halo/*.h examples/halo/tests/*.h)
HALO_BUILD := $(BUILD)/examples/halo

SUITES += test-halo
GPU_SUITES += test-halo

.PHONY: halo lint-halo

$(HALO_BUILD)/halo: examples/halo/main.c examples/halo/mesh.c
$(HALO_BUILD)/cases: $(wildcard examples/halo/tests/*.c)
$(HALO_BUILD)/cases: HALO_FLAGS += $(HALO_TEST_FLAGS)
$(HALO_BUILD)/halo $(HALO_BUILD)/cases: examples/halo/halo.c examples/halo/cuda_aware.c $(HALO_HEADERS) \
    $(SHARED_LIBRARY) | need-mpi
	@mkdir -p $(@D)
	@$(MPICC) $(HALO_FLAGS) $(CFLAGS) $(EXTRA_FLAGS) $(filter %.c,$^) -o $@ -L$(BUILD) -lixview -ldl -lm \
	    -Wl,-rpath,'$$ORIGIN/../..'

halo: $(HALO_BUILD)/halo ## build the MPI example as build/examples/halo/halo

test-halo: $(HALO_BUILD)/halo $(HALO_BUILD)/cases
	@env $(TEST_ENV) sh examples/halo/tests/run.sh $(HALO_BUILD)

lint: lint-halo
lint-halo: need-clang need-mpi
	@clang-format --dry-run --Werror $(HALO_SOURCES) $(HALO_HEADERS)
	@$(MPICC) $(HALO_FLAGS) $(HALO_TEST_FLAGS) -Werror -fsyntax-only $(HALO_SOURCES)
	@report=$$(clang-tidy --quiet --header-filter=examples/halo/ $(HALO_SOURCES) -- $(HALO_FLAGS) \
	    $(HALO_TEST_FLAGS) $$(printf ' -isystem %s' $$($(MPICC) --showme:incdirs)) 2>&1) || \
	    { echo "$$report"; exit 1; }
