# Exits, many faults and many operations. Where there is no Cargo, set LEAVE_RUST to the program that
# `make rust-programs` built elsewhere.

SUITES += test-endurance
GPU_SUITES += test-endurance
WHOLE_GPU_SUITES += test-gpu-endurance

# The jobs and their recipe are in ../threads, whose rules are read after these.
$(addprefix $(BUILD)/tests/stress/endurance/,leave memory): $(BUILD)/%: %.c tests/stress/threads/plain.c tests/stress/threads/jobs.c \
    $(wildcard tests/stress/threads/*.h) $(LIB_OBJECTS)
	$(link_with_jobs)

LEAVE_MANIFEST := --manifest-path $(abspath tests/stress/endurance/rust/Cargo.toml)
NEED_LEAVE_RUST := $(if $(LEAVE_RUST),,leave-rust)
LEAVE_RUST ?= $(BUILD)/rust/debug/leave

.PHONY: leave-rust lint-leave-rust
leave-rust: all $(NEED_CARGO)
	@$(CARGO_IN_CRATE) build --offline --quiet $(LEAVE_MANIFEST)

lint-rust: lint-leave-rust
lint-leave-rust: $(SHARED_LIBRARY) $(NEED_CARGO)
	@$(CARGO_IN_CRATE) fmt --check $(LEAVE_MANIFEST)
	@$(CARGO_IN_CRATE) clippy --offline --quiet $(LEAVE_MANIFEST) -- -D warnings

test-gpu-endurance: $(BUILD)/tests/stress/endurance/memory
	@env $(TEST_ENV) $< gpu

test-endurance: $(addprefix $(BUILD)/tests/stress/endurance/,leave memory) $(PYTHON_PACKAGE) $(NEED_LEAVE_RUST) \
    $(NEED_PYTHON) $(NEED_JULIA)
	@env $(TEST_ENV) $(BUILD)/tests/stress/endurance/memory cpu
	@LEAVE_C=$(abspath $(BUILD))/tests/stress/endurance/leave LEAVE_RUST=$(abspath $(LEAVE_RUST)) JULIA=$(JULIA) \
	    LD_LIBRARY_PATH=$(abspath $(BUILD)):$$LD_LIBRARY_PATH $(PYTEST) $(XDIST) tests/stress/endurance
