SUITES += test-finite-volumes
GPU_SUITES += test-finite-volumes

test-finite-volumes: $(SHARED_LIBRARY) $(NEED_JULIA)
	@env $(TEST_ENV) $(JULIA) -O1 --startup-file=no --project=bindings/julia examples/finite_volumes/main.jl
