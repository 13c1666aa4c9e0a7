# Failures of the driver, NVRTC and memory, on a mock of the first two.

SUITES += test-mock-driver

MOCK := $(BUILD)/tests/mock_driver
MOCK_CC = $(CC) $(TEST_FLAGS) -O1 -fPIC $(EXTRA_FLAGS)
MOCK_DRIVER := $(addprefix $(MOCK)/,objects.o cuda_device.o cuda_kernels.o cuda_memory.o cuda_streams.o)
MOCK_TESTS := $(addprefix $(MOCK)/,check.o main.o programs.o failures.o forks.o missing.o misuse.o \
    captures.o pools.o quotas.o releases.o resets.o targets.o)
MOCK_NVRTC := $(MOCK)/libnvrtc.so.12 $(MOCK)/libnvrtc.so.13

$(MOCK)/%.o: tests/mock_driver/%.c
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(MOCK_CC) -MMD -MP -c $< -o $@
-include $(wildcard $(MOCK)/*.d)

$(MOCK)/libcuda.so.1: $(MOCK_DRIVER)
	@$(MOCK_CC) -shared $(LDFLAGS) $^ -o $@ -Wl,-soname,$(@F)

$(MOCK_NVRTC): $(MOCK)/libnvrtc.so.%: tests/mock_driver/nvrtc.c $(MOCK)/libcuda.so.1
	@$(MOCK_CC) -shared -DMAJOR=$* $(LDFLAGS) $^ -o $@ -Wl,-soname,$(@F)

# The loader searches an old-style run path before LD_LIBRARY_PATH, so the mocks win over real libraries.
$(MOCK)/failures: $(MOCK_TESTS) $(LIB_OBJECTS) $(MOCK)/libcuda.so.1 | $(MOCK_NVRTC)
	@$(MOCK_CC) $(LDFLAGS) $^ -o $@ $(SYSTEM_LIBRARIES) \
	    -Wl,--disable-new-dtags,-rpath,'$$ORIGIN',--wrap=dlopen,--wrap=dlsym

test-mock-driver: $(MOCK)/failures ## fail each allocation and each driver or NVRTC call, on a mock GPU
	@$<
