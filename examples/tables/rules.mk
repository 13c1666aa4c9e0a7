SUITES += test-tables
GPU_SUITES += test-tables

test-tables: $(PYTHON_PACKAGE) $(NEED_PYTHON)
	@env $(TEST_ENV) PYTHONPATH=bindings/python/src $(PYTHON) examples/tables/orders.py
