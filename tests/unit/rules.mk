# The Criterion tests of this folder and of ../gpu, which are one program.

SUITES += test-unit test-sanitizers
GPU_SUITES += test-unit
WHOLE_GPU_SUITES += test-gpu-large
CHECKS += check-unit

TEST_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/unit/*.c tests/gpu/*.c))
-include $(TEST_OBJECTS:.o=.d)

# Linked with the objects, since some tests reach inside.
$(CRITERION): $(TEST_OBJECTS) $(LIB_OBJECTS)
	@$(CC) $(EXTRA_FLAGS) $(LDFLAGS) $^ -o $@ -lcriterion $(SYSTEM_LIBRARIES)

# The arguments are the program, a filter, and how many tests run at a time. Criterion leaves skipped tests out
# of its summary unless it is verbose, so they are counted from its report. That also has those filtered out.
criterion = env $(TEST_ENV) $(1) --filter '$(2)' --jobs $(3) --tap=$(BUILD)/$@.tap && \
    sed -n '/SKIP test was skipped/d; s/^ok - .*\# SKIP \(..*\)/skipped: \1/p' $(BUILD)/$@.tap | sort | uniq -c
SMALL_CPU_TESTS := !(gpu*|large*|nvrtc*)

test-unit: $(CRITERION) $(NEED_CUDA)
	@$(call criterion,$<,!(gpu_large*),$(CORES))

test-gpu-large: $(CRITERION) $(NEED_CUDA)
	@$(call criterion,$<,gpu_large*,4)

check-unit: $(CRITERION) $(NEED_CUDA)
	@$(call criterion,$<,$(SMALL_CPU_TESTS),$(CORES))

# AddressSanitizer's shadow memory is in the CUDA driver's way, so this is the CPU half. Optimising the tests'
# own instrumented code would take longer than it saves.
test-sanitizers: sanitized-library $(NEED_CUDA)
	@$(MAKE) $(SANITIZED_BUILD) TEST_LEVEL=-O0 $(SANITIZED)/tests/criterion
	@export ASAN_OPTIONS=abort_on_error=1:allocator_may_return_null=1; \
	    $(call criterion,$(SANITIZED)/tests/criterion,$(SMALL_CPU_TESTS),$(CORES))
