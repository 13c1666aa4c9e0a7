# Threads and forks. These are plain programs, since Criterion crashes under ThreadSanitizer.

SUITES += test-threads test-races
GPU_SUITES += test-threads

JOB_SOURCES := tests/stress/threads/plain.c tests/stress/threads/jobs.c
JOB_PARTS := $(JOB_SOURCES) $(wildcard tests/stress/threads/*.h) $(LIB_OBJECTS)

define link_with_jobs
@mkdir -p $(@D)
@echo "cc $<"
@$(CC) $(TEST_FLAGS) -O1 $(EXTRA_FLAGS) $(LDFLAGS) $(filter-out %.h,$^) -o $@ $(SYSTEM_LIBRARIES)
endef

$(addprefix $(BUILD)/tests/stress/threads/,races forks): $(BUILD)/%: %.c $(JOB_PARTS)
	$(link_with_jobs)

# With an empty cache, threads race to compile.
COLD_CACHE = rm -rf $(BUILD)/$@-kernels && env $(TEST_ENV) IXVIEW_CACHE_DIR=$(abspath $(BUILD))/$@-kernels

test-threads: $(BUILD)/tests/stress/threads/races $(BUILD)/tests/stress/threads/forks
	@$(COLD_CACHE) $(BUILD)/tests/stress/threads/forks cpu
	@env $(TEST_ENV) $(BUILD)/tests/stress/threads/races gpu
	@env $(TEST_ENV) $(BUILD)/tests/stress/threads/forks gpu

# GCC 12's ThreadSanitizer cannot start where addresses are very random, so they are fixed if that is allowed.
test-races:
	@$(MAKE) BUILD=$(BUILD)/threads-sanitized CFLAGS=-O1 VECTORISE= EXTRA_FLAGS='-fsanitize=thread -g1' \
	    $(BUILD)/threads-sanitized/tests/stress/threads/races
	@$(COLD_CACHE) TSAN_OPTIONS=halt_on_error=1 $$(setarch -R true 2>/dev/null && echo setarch -R) \
	    $(BUILD)/threads-sanitized/tests/stress/threads/races cpu
