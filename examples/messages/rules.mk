# This example, and the Python package's tests that need PyTorch.

# PYTHON is used if it has PyTorch. Otherwise that comes from conda-forge, whose build on OpenBLAS is the smallest.
TORCH_PACKAGES := python=3.12 'pytorch=2.*=cpu_generic*' numpy pytest
HAS_TORCH = $(PYTHON) -c 'import importlib.util as u; exit(not u.find_spec("torch"))'
TORCH_PYTHON = env $(TEST_ENV) PYTHONPATH=bindings/python/src \
    $$($(HAS_TORCH) && echo $(PYTHON) || echo $(abspath $(TOOLS))/torch/bin/python)

.PHONY: need-torch
need-torch: $(NEED_PYTHON)
	@$(HAS_TORCH) || [ -x $(TOOLS)/torch/bin/torchrun ] || { \
	    manager=$$(command -v micromamba || command -v mamba || command -v conda) || \
	        { echo "Please install PyTorch, or micromamba, mamba or conda to fetch it." >&2; exit 1; }; \
	    echo "Installing into $(TOOLS)/torch from conda-forge: $(TORCH_PACKAGES)"; \
	    $$manager create -q -y -p $(abspath $(TOOLS))/torch --override-channels -c conda-forge $(TORCH_PACKAGES) >/dev/null; }

SUITES += test-torch test-messages
GPU_SUITES += test-messages

# Where PYTHON has PyTorch, test-python has run these.
test-torch: $(SHARED_LIBRARY) need-torch
	@$(HAS_TORCH) || $(TORCH_PYTHON) -m pytest -q -p no:cacheprovider -m torch bindings/python/tests

test-messages: $(SHARED_LIBRARY) need-torch
	@$(TORCH_PYTHON) examples/messages/train.py
