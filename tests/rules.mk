# What the suites share, and how they are run together. Each suite's rules are in its folder.

TEST_ENV := $(NVRTC_ENV) IXVIEW_LIBRARY=$(abspath $(SHARED_LIBRARY)) IXVIEW_CACHE_DIR=$(abspath $(BUILD))/kernels
TEST_FLAGS := -std=c11 -D_GNU_SOURCE -Iinclude -Ilib -Itests -Wall -Wextra -g
TEST_LEVEL := -O1
CRITERION := $(BUILD)/tests/criterion

$(BUILD)/tests/%.o: tests/%.c | need-criterion need-libffi
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(CC) $(TEST_FLAGS) $(TEST_LEVEL) $(EXTRA_FLAGS) -MMD -MP -c $< -o $@

# One build under AddressSanitizer and UBSan serves the unit tests and libFuzzer, so it is clang's. Tracing
# comparisons would feed addresses back into the fuzzer's inputs, so that one seed would not give one run.
SANITIZED := $(BUILD)/address-sanitized
SANITIZED_BUILD := BUILD=$(SANITIZED) CC=clang CFLAGS=-O1 VECTORISE= EXTRA_FLAGS='-g1 -fno-sanitize-recover=all \
    -fsanitize=address,undefined,float-cast-overflow,fuzzer-no-link -fno-sanitize-coverage=trace-cmp,stack-depth'

.PHONY: sanitized-library
run/test-sanitizers run/test-fuzz: sanitized-library
sanitized-library: need-libfuzzer
	@$(MAKE) --silent $(SANITIZED_BUILD) $(SANITIZED)/libixview.a

PYTEST = env $(TEST_ENV) $(PYTHON) -m pytest -q -p no:cacheprovider
# Spreads pytest over half the cores, since other suites run beside it. One worker would only add its start-up.
XDIST := -n $(shell echo $$(($(CORES) < 4 ? 0 : $(CORES) / 2)))

# Debug information and incremental state take time to write, and the tests use neither.
QUICK_CARGO := CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false
CARGO_IN_CRATE = cd bindings/rust && env MAKEFLAGS= $(TEST_ENV) $(QUICK_CARGO) CARGO_TARGET_DIR=$(abspath $(BUILD))/rust \
    LD_LIBRARY_PATH=$(abspath $(BUILD)):$$LD_LIBRARY_PATH $(CARGO)

# Each folder adds its targets to these lists.
SUITES :=           # for `make test`
GPU_SUITES :=       # for `make test-gpu`
WHOLE_GPU_SUITES := # for both, one at a time after the rest, since they fill or measure the GPU's memory
CHECKS :=           # for `make check`
include bindings/tests.mk $(wildcard tests/*/rules.mk tests/*/*/rules.mk examples/*/rules.mk)
CHECKS += lint-python lint-format

# The longest start first, so that no core is left idle at the end.
LONGEST := $(addprefix test-,julia memcheck unit python model torch sanitizers install-python newest-julia races \
    install-julia)
longest_first = $(filter $(1),$(LONGEST)) $(filter-out $(LONGEST),$(1))

# Each suite has a make of its own, so what several of them need is built first.
ALL_SUITES := $(sort $(SUITES) $(GPU_SUITES) $(WHOLE_GPU_SUITES) $(CHECKS))
RUN_SUITE := sh tools/suite.sh run $(BUILD)/logs
.PHONY: check test test-gpu $(ALL_SUITES) $(ALL_SUITES:%=run/%)
$(ALL_SUITES:%=run/%): run/%: all $(CRITERION) $(PYTHON_EXTENSION)
	@$(RUN_SUITE) $* $(MAKE) $*

define finish_suites
+@for suite in $(WHOLE_GPU_SUITES); do $(RUN_SUITE) $$suite $(MAKE) $$suite; done
@sh tools/suite.sh report $(BUILD)/logs $(patsubst run/%,%,$(filter run/%,$^)) $(WHOLE_GPU_SUITES)
endef

check: $(NEED_PYTHON) $(CHECKS:%=run/%) ## run the core tests and the quick linters, in two minutes on two cores
	@sh tools/suite.sh report $(BUILD)/logs $(CHECKS)

# The large downloads go on while the library compiles.
test: $(NEED_JULIA) need-torch
test: $(addprefix run/,$(call longest_first,$(SUITES))) ## run every suite; GPU tests are skipped if there is no GPU
	$(finish_suites)

test-gpu: export IXVIEW_TEST_GPU := 1
test-gpu: $(addprefix run/,$(call longest_first,$(GPU_SUITES))) ## run every suite that has GPU tests; a missing GPU fails
	$(finish_suites)
