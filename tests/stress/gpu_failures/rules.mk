# Failures that only a real GPU can show.

WHOLE_GPU_SUITES += test-gpu-failures

GPU_FAILURES := $(BUILD)/tests/stress/gpu_failures/main
-include $(GPU_FAILURES).d

$(GPU_FAILURES): $(GPU_FAILURES).o $(BUILD)/tests/mock_driver/check.o $(LIB_OBJECTS)
	@$(CC) $(EXTRA_FLAGS) $(LDFLAGS) $^ -o $@ $(SYSTEM_LIBRARIES)

test-gpu-failures: $(GPU_FAILURES) $(NEED_CUDA)
	@env $(TEST_ENV) $<
