# The record of the C interface, to which a release may only add.

SUITES += test-interface
.PHONY: record-interface

test-interface: $(SHARED_LIBRARY) $(NEED_PYTHON)
	@$(PYTHON) tests/interface/record.py $<

record-interface: $(SHARED_LIBRARY) $(NEED_PYTHON) ## add new names of the C interface to its record
	@$(PYTHON) tests/interface/record.py $< --add
