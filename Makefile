# `make help` lists the targets. Each folder's own rules are in its rules.mk.
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SUFFIXES:

BUILD ?= build
TOOLS ?= .tools
CUDA_HOME ?= /usr/local/cuda
CORES := $(shell nproc 2>/dev/null || echo 1)

# Use every core, unless the caller chose a number. The extra job fills in while a test or a download waits.
ifeq ($(MAKELEVEL)$(filter -j%,$(MAKEFLAGS)),0)
MAKEFLAGS += -j$(shell echo $$(($(CORES) + 1)))
endif
MAKEFLAGS += --no-print-directory

include lib/rules.mk tools/rules.mk bindings/python/native/rules.mk
include bindings/rules.mk examples/rules.mk tests/rules.mk perf/rules.mk tools/lint.mk

.PHONY: all clean help
all: $(SHARED_LIBRARY) $(STATIC_LIBRARY) ## build the shared and static libraries in build/

clean: ## remove build/ (the tools that the tests installed stay in .tools/)
	rm -rf $(BUILD)

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | sort | expand -t 21
