SUITES += test-shock-tube
GPU_SUITES += test-shock-tube

test-shock-tube: $(PYTHON_PACKAGE) $(NEED_PYTHON)
	@env $(TEST_ENV) PYTHONPATH=bindings/python/src $(PYTHON) examples/shock_tube/sod.py $(BUILD)/shock_tube.svg
