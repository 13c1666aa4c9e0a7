# Failures of the driver, NVRTC and memory: on a stand-in for the first two, and on a real GPU.

SUITES += test-stand-in test-gpu-failures
GPU_SUITES += test-gpu-failures

STAND_IN := $(BUILD)/tests/stand_in
STAND_IN_CC = $(CC) $(TEST_FLAGS) -O1 -fPIC $(EXTRA_FLAGS)
STAND_IN_DRIVER := $(addprefix $(STAND_IN)/,objects.o cuda_device.o cuda_kernels.o cuda_memory.o cuda_streams.o)
STAND_IN_TESTS := $(addprefix $(STAND_IN)/,check.o main.o programs.o failures.o forks.o missing.o misuse.o \
    captures.o pools.o quotas.o resets.o targets.o)
STAND_IN_NVRTC := $(STAND_IN)/libnvrtc.so.12 $(STAND_IN)/libnvrtc.so.13

$(STAND_IN)/%.o: tests/stand_in/%.c
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(STAND_IN_CC) -MMD -MP -c $< -o $@
-include $(wildcard $(STAND_IN)/*.d)

$(STAND_IN)/libcuda.so.1: $(STAND_IN_DRIVER)
	@$(STAND_IN_CC) -shared $(LDFLAGS) $^ -o $@ -Wl,-soname,$(@F)

$(STAND_IN_NVRTC): $(STAND_IN)/libnvrtc.so.%: tests/stand_in/nvrtc.c $(STAND_IN)/libcuda.so.1
	@$(STAND_IN_CC) -shared -DMAJOR=$* $(LDFLAGS) $^ -o $@ -Wl,-soname,$(@F)

# The loader searches an old-style run path before LD_LIBRARY_PATH, so the stand-ins win over real libraries.
$(STAND_IN)/failures: $(STAND_IN_TESTS) $(LIB_OBJECTS) $(STAND_IN)/libcuda.so.1 | $(STAND_IN_NVRTC)
	@$(STAND_IN_CC) $(LDFLAGS) $^ -o $@ $(SYSTEM_LIBRARIES) \
	    -Wl,--disable-new-dtags,-rpath,'$$ORIGIN',--wrap=dlopen,--wrap=dlsym

$(STAND_IN)/real_gpu: $(STAND_IN)/real_gpu.o $(STAND_IN)/check.o $(LIB_OBJECTS)
	@$(STAND_IN_CC) $(LDFLAGS) $^ -o $@ $(SYSTEM_LIBRARIES)

test-stand-in: $(STAND_IN)/failures ## fail each allocation and each driver or NVRTC call, on a stand-in GPU
	@$<

test-gpu-failures: $(STAND_IN)/real_gpu $(NEED_CUDA)
	@env $(TEST_ENV) $<
