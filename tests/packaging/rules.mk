# The library and the packages as their users get them.

INSTALLS := $(addprefix test-install-,python julia rust)
SUITES += $(INSTALLS) test-c-callers test-fortran test-official-headers
GPU_SUITES += test-c-callers

$(BUILD)/tests/libffi: $(BUILD)/tests/packaging/c_callers/libffi.o
	@$(CC) $(LDFLAGS) $^ -o $@ -lffi $(SYSTEM_LIBRARIES)

test-c-callers: all $(BUILD)/tests/libffi need-pkg-config $(NEED_PYTHON) $(NEED_JULIA)
	@env $(TEST_ENV) $(BUILD)/tests/libffi $(abspath $(SHARED_LIBRARY))
	@env $(TEST_ENV) sh tests/packaging/c_callers/install.sh $(BUILD)
	@sh tests/packaging/c_callers/manual.sh $(BUILD) $(PYTHON) $(JULIA)

test-fortran: all need-pkg-config need-cmake need-gfortran
	@env $(TEST_ENV) sh tests/packaging/c_callers/install.sh $(BUILD) fortran

test-official-headers: $(NEED_CUDA) $(NEED_PYTHON) need-dlpack
	@$(CC) -std=c11 -fsyntax-only -Werror -Iinclude -Ilib $(OFFICIAL_HEADERS) \
	    $(wildcard tests/packaging/official_headers/*.c)
	@echo "The declarations of CUDA, NVRTC, DLPack and Arrow match the official headers."

.PHONY: test-installs
test-installs: $(INSTALLS)

# These build the library several times between them, each from its own copy of the sources. Its speed is not under
# test, and ccache compiles a file again only if a copy or its headers differ.
QUICK_BUILD := CFLAGS=-O0 GNUMAKEFLAGS=VECTORISE= CC='ccache $(CC)' CCACHE_DIR=$(abspath $(BUILD))/ccache

test-install-python: need-ccache need-manylinux need-oldest-python need-newest-python need-free-threaded-python
	@env $(QUICK_BUILD) sh tests/packaging/python/install.sh $(TOOLS)

test-install-julia: $(SHARED_LIBRARY) $(NEED_JULIA)
	@env JULIA=$(JULIA) sh bindings/julia/test/install.sh $(SHARED_LIBRARY)

test-install-rust: all need-ccache need-pkg-config $(NEED_CARGO)
	@env $(TEST_ENV) $(QUICK_BUILD) $(QUICK_CARGO) CARGO=$(CARGO) sh bindings/rust/tests/install.sh $(BUILD)
