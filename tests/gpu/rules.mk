# The GPU tests in C under compute-sanitizer. ../unit builds them, and runs them without it.

GPU_SUITES += test-memcheck test-racecheck test-initcheck test-synccheck

# The tests left out end the context on purpose, stall a stream, take minutes under the tool, use CUDA in a forked
# child, which hangs under it, or unload a kernel during a capture, which it then invalidates. The slower tools
# take a small run of every skeleton.
sanitize = env $(TEST_ENV) IXVIEW_TEST_GPU=1 compute-sanitizer --tool $(1) --target-processes all --error-exitcode 1 \
    --report-api-errors no $< --jobs 12 --filter '$(2)'

test-memcheck: $(CRITERION) ## run the GPU tests in C under compute-sanitizer's memcheck
	@$(call sanitize,memcheck,gpu_!(trap*|large*|loans*|streams*|code_cache*|unread/is_printed_at_exit))

test-racecheck test-initcheck test-synccheck: test-%: $(CRITERION)
	@$(call sanitize,$*,gpu_skeleton*)
