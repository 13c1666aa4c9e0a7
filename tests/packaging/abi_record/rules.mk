# The record of the C interface, to which a release may only add.

SUITES += test-abi-record
.PHONY: record-abi

test-abi-record: $(SHARED_LIBRARY) $(NEED_PYTHON)
	@$(PYTHON) tests/packaging/abi_record/record.py $<

record-abi: $(SHARED_LIBRARY) $(NEED_PYTHON) ## add new names of the C interface to its record
	@$(PYTHON) tests/packaging/abi_record/record.py $< --add
