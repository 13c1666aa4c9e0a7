.PHONY: bindings dist dist-python
bindings: ## write the bindings' raw layers again, after a change to the header
	@python3 bindings/generate.py

# Python's archives have a folder of their own, since the sdist has the same name as the crate.
dist-python: need-manylinux ## make only the manylinux wheel and the sdist, in build/dist/python
	@sh bindings/python/dist.sh $(TOOLS)/manylinux $(BUILD)/dist/python

dist: $(SHARED_LIBRARY) dist-python ## make the three packages with the library inside, in build/dist
	@sh bindings/julia/dist.sh $(SHARED_LIBRARY) $(BUILD)/dist
	@sh bindings/rust/dist.sh $(BUILD)/dist
