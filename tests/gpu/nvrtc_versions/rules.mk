# Every skeleton under each major version of NVRTC, from sm_75 to the newest architecture that it knows.
# FULL=1 compiles each for every architecture, and adds test-unit's kernels of each type and operation.

NVRTC_VERSIONS ?= 12.9 13.5
COMPILER_TESTS := $(addprefix test-nvrtc-,$(NVRTC_VERSIONS))
SUITES += test-nvrtc-versions

$(BUILD)/tests/gpu/nvrtc_versions/skeletons: $(LIB_OBJECTS) \
    $(addprefix $(BUILD)/tests/gpu/,nvrtc_versions/skeletons.o plans.o compile.o compile_functors.o)
	@$(CC) $(EXTRA_FLAGS) $(LDFLAGS) $^ -o $@ -lcriterion $(SYSTEM_LIBRARIES)
-include $(BUILD)/tests/gpu/nvrtc_versions/skeletons.d

.PHONY: $(COMPILER_TESTS)
test-nvrtc-versions: $(COMPILER_TESTS) ## compile each skeleton with NVRTC 12 and 13 (FULL=1, NVRTC_VERSIONS=12.0)

$(COMPILER_TESTS): test-nvrtc-%: $(BUILD)/tests/gpu/nvrtc_versions/skeletons $(NEED_PYTHON)
	@$(NEED) nvrtc-$*
	@env IXVIEW_NVRTC="$$(readlink -f $(TOOLS)/nvrtc-$*/libnvrtc.so)" IXVIEW_TEST_NVRTC=$* IXVIEW_TEST_FULL=$(FULL) \
	    $< --jobs 1 $(if $(FULL),,--filter 'compilers/*')
