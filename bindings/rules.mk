.PHONY: bindings dist
bindings: ## write the bindings' raw layers again, after a change to the header
	@python3 bindings/generate.py

dist: $(SHARED_LIBRARY) ## make the Julia and Rust packages with the library inside, in build/dist
	@sh bindings/julia/dist.sh $(SHARED_LIBRARY) $(BUILD)/dist
	@sh bindings/rust/dist.sh $(BUILD)/dist
