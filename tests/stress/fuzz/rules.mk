# libFuzzer's targets, in the sanitized build. An input that fails is saved in that build's folder, and
# the target runs it again if it is given the file's name.

SUITES += test-fuzz

FUZZ_SECONDS ?= 300
FUZZERS := $(addprefix $(SANITIZED)/fuzz-,calls cache)
FUZZ_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/stress/fuzz/*.c))

$(BUILD)/tests/stress/fuzz/%.o: tests/stress/fuzz/%.c
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(CC) $(TEST_FLAGS) -O1 $(EXTRA_FLAGS) -MMD -MP -c $< -o $@
-include $(FUZZ_OBJECTS:.o=.d)

$(BUILD)/fuzz-calls: $(filter-out %/cache.o,$(FUZZ_OBJECTS))
$(BUILD)/fuzz-cache: $(filter %/cache.o %/input.o,$(FUZZ_OBJECTS))
$(BUILD)/fuzz-calls $(BUILD)/fuzz-cache: $(LIB_OBJECTS)
	@$(CC) $(EXTRA_FLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ -o $@ $(SYSTEM_LIBRARIES)

.PHONY: fuzzers fuzz
fuzzers: sanitized-library
	@$(MAKE) $(SANITIZED_BUILD) $(FUZZERS)

# The arguments are the target's name and its options. Its log is shown only if it fails.
run_fuzzer = log=$(SANITIZED)/$(1).log; \
    $(SANITIZED)/fuzz-$(1) -max_len=512 -len_control=0 -timeout=20 -artifact_prefix=$(SANITIZED)/$(1)- $(2) >$$log 2>&1 && \
    sed -n 's/^Done /$(1): /p' $$log || { grep -v '^\#[0-9]' $$log; exit 1; }

test-fuzz: fuzzers
	@$(call run_fuzzer,calls,-seed=1 -use_memmem=0 -use_cmp=0 -runs=5000)
	@export IXVIEW_FUZZ_SCOPES=1; $(call run_fuzzer,calls,-seed=1 -use_memmem=0 -use_cmp=0 -runs=3000)
	@$(call run_fuzzer,cache,-seed=1 -use_memmem=0 -use_cmp=0 -runs=10000)

fuzz: fuzzers ## fuzz each target for FUZZ_SECONDS, going on from the inputs that earlier runs kept
	@mkdir -p $(FUZZERS:=.corpus)
	@$(call run_fuzzer,calls,-max_total_time=$(FUZZ_SECONDS) $(SANITIZED)/fuzz-calls.corpus)
	@$(call run_fuzzer,cache,-max_total_time=$(FUZZ_SECONDS) $(SANITIZED)/fuzz-cache.corpus)
