# The packages' own suites.

SUITES += test-python test-julia test-newest-julia test-rust
GPU_SUITES += test-python test-julia test-rust
WHOLE_GPU_SUITES += test-python-memory test-julia-memory
CHECKS += test-python

PYTHON_MEMORY_TESTS := bindings/python/tests/test_memory.py

test-python: $(PYTHON_PACKAGE) $(NEED_PYTHON)
	@PYTHONPATH=bindings/python/src $(PYTEST) $(XDIST) bindings/python/tests --ignore $(PYTHON_MEMORY_TESTS)

test-python-memory: $(PYTHON_PACKAGE) $(NEED_PYTHON)
	@PYTHONPATH=bindings/python/src $(PYTEST) $(PYTHON_MEMORY_TESTS)

IN_JULIA = env $(TEST_ENV) $(JULIA) --startup-file=no --project=bindings/julia
JULIA_TESTS := bindings/julia/test/runtests.jl
# Each process compiles much the same code again, so several pay only where there are cores to spare.
JULIA_SHARDS := $(shell echo $$((($(CORES) + 3) / 4)))

# Nearly all of the time is Julia's compiler's, and -O1 halves it. Only the parts that count allocations need more.
.PHONY: julia-precompiled julia-optimised julia-unoptimised
test-julia: julia-unoptimised julia-optimised

julia-unoptimised: julia-precompiled
	@seq $(JULIA_SHARDS) | xargs -P 0 -I {} env IXVIEW_TEST_SHARD={}/$(JULIA_SHARDS) \
	    $(IN_JULIA) -O1 $(JULIA_TESTS) '!inference' '!callbacks' '!gpu/full'

julia-optimised: julia-precompiled
	@$(IN_JULIA) $(JULIA_TESTS) inference callbacks

# A package that was compiled at the default level serves the lower ones too.
julia-precompiled: $(SHARED_LIBRARY) $(NEED_JULIA)
	@$(IN_JULIA) -e 'using IxView'

# The tracer reads lowered code, which changes from one version of Julia to the next.
test-newest-julia: $(SHARED_LIBRARY) need-newest-julia
	@env $(TEST_ENV) $(TOOLS)/newest-julia/bin/julia --startup-file=no --project=bindings/julia -O0 \
	    $(JULIA_TESTS) /translation /fused /cells host/loops host/callers

test-julia-memory: julia-precompiled
	@$(IN_JULIA) -O1 $(JULIA_TESTS) gpu/full

test-rust: all $(if $(RUST_SUITE),,$(NEED_CARGO))
ifdef RUST_SUITE
	@env $(TEST_ENV) LD_LIBRARY_PATH=$(abspath $(BUILD)):$$LD_LIBRARY_PATH $(RUST_SUITE) --quiet
else
	@$(CARGO_IN_CRATE) test --offline --quiet
endif

# Cargo names a test's program after a hash, which only its report gives.
.PHONY: rust-programs
rust-programs: all leave-rust $(NEED_CARGO) ## build RUST_SUITE, LEAVE_RUST and PARTICLES, for a GPU host without Cargo
	@mkdir -p $(BUILD)/$@
	@cp "$$($(CARGO_IN_CRATE) test --offline --quiet --test suite --no-run --message-format json-render-diagnostics | \
	    sed -n 's/.*"executable":"\([^"]*\)".*/\1/p')" $(BUILD)/$@/suite
	@$(CARGO_IN_CRATE) build --offline --quiet $(PARTICLES_CRATE)
	@cp $(BUILD)/rust/debug/leave $(BUILD)/rust/debug/particles $(BUILD)/$@
