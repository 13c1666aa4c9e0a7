# Every exported function, with one argument spoiled at a time.

SUITES += test-bad-arguments
GPU_SUITES += test-bad-arguments

test-bad-arguments: $(SHARED_LIBRARY) $(NEED_PYTHON)
	@$(PYTEST) tests/stress/bad_arguments
