# The library against a NumPy model of it.

SUITES += test-model
GPU_SUITES += test-model
CHECKS += check-model

# On a GPU this keeps every core compiling, so it gives way to the tests that race with a stalled stream.
test-model: $(SHARED_LIBRARY) $(NEED_PYTHON)
	@nice $(PYTEST) -n $(CORES) tests/model

check-model: $(SHARED_LIBRARY) $(NEED_PYTHON)
	@IXVIEW_TEST_SCALE=0.2 $(PYTEST) -k 'not gpu and not portable' tests/model
