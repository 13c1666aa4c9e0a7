$(BUILD)/demo: examples/demo.c $(SHARED_LIBRARY)
	@$(CC) -std=c11 -Iinclude $(WARNINGS) $(CFLAGS) $(EXTRA_FLAGS) $< -o $@ -L$(BUILD) -lixview -Wl,-rpath,'$$ORIGIN'

.PHONY: demo
demo: $(BUILD)/demo ## add through 5 million indices, on the GPU if there is one, and recover from a bad index
	@$<
