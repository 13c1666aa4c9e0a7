# The formatters and linters. A folder with a language or flags of its own adds to `lint` or `lint-rust`.

C_SOURCES := $(LIB_SOURCES) $(EXTENSION_SOURCES) $(wildcard tests/*/*.c tests/*/*/*.c perf/*/*.c examples/*.c)
C_FILES := $(C_SOURCES) $(wildcard include/*.h lib/*/*.h lib/cuda/kernels/* bindings/python/native/*.h \
    tests/*/*.h tests/*/*/*.h \
    perf/*/*.h perf/*/*.cpp perf/gpu/peers/* perf/kernels/*.cu* perf/bindings/*/*.cu perf/bindings/*/*/*.cu)
PYTHON_SOURCES := bindings/generate.py bindings/python/src \
    perf $(wildcard tools/*.py tests/packaging/abi_record/*.py examples/*/*.py)
TIDY := $(addprefix tidy/,$(C_SOURCES))

# The analyzer spends most of its usual 225000 steps for a function on new combinations of the same branches. With 25000
# it reaches as many branches in a third of the time, if it also starts from each function that it has inlined.
ANALYZER := -Xclang -analyzer-config -Xclang max-nodes=25000 -Xclang -analyzer-inlining-mode=all
# That misses a branch of the first file. The others have functions that are sound only for their callers' arguments.
$(addprefix tidy/,lib/codegen/staging.c lib/table/checks.c perf/gpu/functors.c): ANALYZER :=

.PHONY: lint lint-format lint-c lint-python lint-rust $(TIDY)
lint: lint-c lint-python lint-rust ## check formats, lints, types, includes and the generated layers

$(TIDY): tidy/%: need-clang need-criterion need-libffi need-dlpack $(NEED_CUDA) $(NEED_PYTHON)
	@report=$$(clang-tidy --quiet $* -- $(filter-out -W% -f%,$(LIB_FLAGS)) -Itests -Iperf $(ANALYZER) \
	    $(if $(filter $(EXTENSION_SOURCES),$*),$(filter-out -W% -f%,$(EXTENSION_FLAGS))) \
	    $(if $(filter tests/packaging/official_headers/%,$*),$(OFFICIAL_HEADERS)) 2>&1) || \
	    { echo "$$report"; exit 1; }

lint-format: need-clang
	@clang-format --dry-run --Werror $(C_FILES)

lint-c: lint-format $(TIDY)
	@$(CC) $(LIB_FLAGS) -Werror -fsyntax-only -Iperf -fopenmp $(LIB_SOURCES) $(wildcard perf/*/*.c examples/*.c)
	@$(CC) $(EXTENSION_FLAGS) -Werror -fsyntax-only $(EXTENSION_SOURCES)

lint-python: $(NEED_PYTHON)
	@$(PYTHON) tools/layers.py
	@$(PYTHON) tools/links.py
	@$(PYTHON) bindings/generate.py --check
	@$(PYTHON) -m ruff check --quiet --no-cache .
	@$(PYTHON) -m ruff format --quiet --no-cache --check .
	@$(PYTHON) -m mypy --strict --cache-dir $(BUILD)/mypy $(PYTHON_SOURCES)

lint-rust: $(SHARED_LIBRARY) $(NEED_CARGO)
	@$(CARGO_IN_CRATE) fmt --check
	@$(CARGO_IN_CRATE) clippy --offline --quiet --all-targets -- -D warnings
	@$(CARGO_IN_CRATE) fmt --check --manifest-path $(abspath perf/bindings/rust/Cargo.toml)
	@$(CARGO_IN_CRATE) clippy --offline --quiet --manifest-path $(abspath perf/bindings/rust/Cargo.toml) -- -D warnings
