# Every exported function, with one argument spoiled at a time.

SUITES += test-abi
GPU_SUITES += test-abi

test-abi: $(SHARED_LIBRARY) $(NEED_PYTHON)
	@$(PYTEST) tests/abi
