SUITES += test-poisson
GPU_SUITES += test-poisson

test-poisson: $(SHARED_LIBRARY) $(NEED_JULIA)
	@env $(TEST_ENV) $(JULIA) -O1 --startup-file=no --project=bindings/julia examples/poisson/main.jl
