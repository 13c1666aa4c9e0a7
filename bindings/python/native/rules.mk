# The Python package's C extension. It needs Python's headers, and links to neither libpython nor libixview.

PYTHON_EXTENSION ?= bindings/python/src/ixview/_native.abi3.so
PYTHON_INCLUDE ?= $$($(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')
PYTHON_ABI ?= -DPy_LIMITED_API=0x030b0000
EXTENSION_SOURCES := $(sort $(wildcard bindings/python/native/*.c))
# Python's slots hold functions as `void *`, which -Wpedantic forbids.
EXTENSION_FLAGS = -std=c11 -Iinclude -Ilib -isystem "$(PYTHON_INCLUDE)" $(PYTHON_ABI) -fPIC -fno-plt \
    -fvisibility=hidden $(filter-out -Wpedantic,$(WARNINGS))

# What a program needs in order to import the checkout's package.
PYTHON_PACKAGE := $(SHARED_LIBRARY) $(PYTHON_EXTENSION)

$(PYTHON_EXTENSION): $(EXTENSION_SOURCES) bindings/python/native/native.h include/ixview.h | $(NEED_PYTHON)
	@echo "cc $@"
	@$(CC) -shared $(EXTENSION_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(EXTENSION_SOURCES) -ldl
