# This example, and the Python package's tests that need PyTorch.

# PYTHON is used if it has PyTorch. Otherwise that comes from conda-forge.
HAS_TORCH = $(PYTHON) -c 'import importlib.util as u; exit(not u.find_spec("torch"))'
TORCH_PYTHON = env $(TEST_ENV) PYTHONPATH=bindings/python/src \
    $$($(HAS_TORCH) && echo $(PYTHON) || echo $(abspath $(TOOLS))/torch/bin/python)

SUITES += test-torch test-messages
GPU_SUITES += test-messages

# Where PYTHON has PyTorch, test-python has run these.
test-torch: $(PYTHON_PACKAGE) need-pyg
	@$(HAS_TORCH) || $(TORCH_PYTHON) -m pytest -q -p no:cacheprovider -m torch bindings/python/tests

# Not a part of `make test`, since it fetches a second PyTorch.
.PHONY: test-oldest-torch
test-oldest-torch: $(PYTHON_PACKAGE) need-oldest-torch
	@env $(TEST_ENV) PYTHONPATH=bindings/python/src $(abspath $(TOOLS))/oldest-torch/bin/python \
	    -m pytest -q -p no:cacheprovider -m torch bindings/python/tests

test-messages: $(PYTHON_PACKAGE) need-pyg
	@$(TORCH_PYTHON) examples/messages/train.py
