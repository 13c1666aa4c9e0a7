# On a machine without Cargo, set PARTICLES to the program, built elsewhere.

PARTICLES_CRATE := --manifest-path $(abspath examples/particles/Cargo.toml)

SUITES += test-particles
GPU_SUITES += test-particles
test-particles: all $(if $(PARTICLES),,$(NEED_CARGO))
ifdef PARTICLES
	@env $(TEST_ENV) LD_LIBRARY_PATH=$(abspath $(BUILD)):$$LD_LIBRARY_PATH $(PARTICLES)
else
	@$(CARGO_IN_CRATE) run --offline --quiet $(PARTICLES_CRATE)
endif

.PHONY: lint-particles
lint-rust: lint-particles
lint-particles: $(SHARED_LIBRARY) $(NEED_CARGO)
	@$(CARGO_IN_CRATE) fmt --check $(PARTICLES_CRATE)
	@$(CARGO_IN_CRATE) clippy --offline --quiet $(PARTICLES_CRATE) -- -D warnings
