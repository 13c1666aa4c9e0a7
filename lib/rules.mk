# The library: it needs a C compiler, binutils and make, and nothing of CUDA's.

VERSION_NUMBER := $(shell sed -n 's/^.define IXV_VERSION \([0-9]*\).*/\1/p' include/ixview.h)
VERSION := $(shell n=$(VERSION_NUMBER); echo $$((n / 10000)).$$((n / 100 % 100)).$$((n % 100)))
SONAME := libixview.so.1
SHARED_LIBRARY := $(BUILD)/libixview.so
STATIC_LIBRARY := $(BUILD)/libixview.a
SYSTEM_LIBRARIES := -lpthread -ldl -lm

CFLAGS ?= -O2
OBJCOPY ?= objcopy
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
# Contraction would round differently from the GPU. Elements are read through several types. A plan on
# the stack is larger than a guard page, so frames are probed.
LIB_FLAGS := -std=c11 -D_GNU_SOURCE -DVERSION_TEXT='"$(VERSION)"' -Iinclude -Ilib -fPIC \
    -ffp-contract=off -fno-math-errno -fno-trapping-math -fno-strict-aliasing -fno-semantic-interposition \
    -fstack-clash-protection $(WARNINGS)

LIB_SOURCES := $(sort $(wildcard lib/*/*.c))
EMBEDDED_FILES := $(sort $(wildcard lib/cuda/kernels/*)) \
    $(addprefix lib/cpu/,functor_loops.h functor_updates.h merge_template.h) \
    lib/codegen/launch.h lib/codegen/block_job.h \
    $(addprefix lib/device/,keys.h rows.h text.h compare.h lookup.h scan.h search.h) \
    $(addprefix lib/scalar/,types.h half.h convert.h bounds.h fault.h failure.h prelude.h \
    functions.h float_functions.h)
LIB_OBJECTS := $(LIB_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/lib/embedded_files.o

# These hold the loops that must be vectorised.
$(addprefix $(BUILD)/lib/,cpu/loops_portable.o cpu/loops_avx2.o cpu/access.o array/pack.o): VECTORISE := -O3

$(BUILD)/lib/%.o: lib/%.c lib/rules.mk
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(CC) $(LIB_FLAGS) $(CPPFLAGS) $(CFLAGS) $(VECTORISE) $(EXTRA_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/lib/embedded_files.c: lib/base/embed.sh $(EMBEDDED_FILES)
	@mkdir -p $(@D)
	@sh $^ >$@

$(BUILD)/lib/embedded_files.o: $(BUILD)/lib/embedded_files.c
	@$(CC) $(LIB_FLAGS) $(CPPFLAGS) $(CFLAGS) $(EXTRA_FLAGS) -c $< -o $@

# The export list is the functions that the header declares.
$(BUILD)/exports.txt: include/ixview.h
	@mkdir -p $(@D)
	@sed -n 's/^[a-z][a-z0-9_ ]* \**\(ixv_[a-z0-9_]*\)(.*/\1/p' $< >$@

$(BUILD)/exports.map: $(BUILD)/exports.txt
	@{ echo '{ global:'; sed 's/$$/;/' $<; echo 'local: *; };'; } >$@

# Threads and exit handlers run our code, so the library is never unloaded.
$(BUILD)/$(SONAME): $(LIB_OBJECTS) $(BUILD)/exports.map
	@echo "ld $@"
	@$(CC) -shared $(CFLAGS) $(EXTRA_FLAGS) $(LDFLAGS) -o $@ $(LIB_OBJECTS) $(SYSTEM_LIBRARIES) \
	    -Wl,-soname,$(SONAME),--version-script=$(BUILD)/exports.map,-z,nodelete

$(SHARED_LIBRARY): $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@

# One object with only the exported names global, so that ours cannot clash with a program's.
$(STATIC_LIBRARY): $(LIB_OBJECTS) $(BUILD)/exports.txt
	@echo "ar $@"
	@$(LD) -r -o $(BUILD)/ixview.o $(LIB_OBJECTS)
	@$(OBJCOPY) --keep-global-symbols=$(BUILD)/exports.txt $(BUILD)/ixview.o
	@rm -f $@ && $(AR) rcs $@ $(BUILD)/ixview.o

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include

# The templates in lib/install name other folders by the way from LIBDIR, so that the prefix can be moved.
from_libdir = $$(realpath -m --relative-to="$(DESTDIR)$(LIBDIR)" "$(DESTDIR)$(1)")
install_template = sed -e 's|@VERSION@|$(VERSION)|; s|@SONAME@|$(SONAME)|; s|@SYSTEM_LIBRARIES@|$(SYSTEM_LIBRARIES)|' \
    -e "s|@LIBDIR_TO_PREFIX@|$(call from_libdir,$(PREFIX)/)|; s|@LIBDIR_TO_INCLUDEDIR@|$(call from_libdir,$(INCLUDEDIR))|" \
    lib/install/$(notdir $(1)).in >"$(DESTDIR)$(LIBDIR)/$(1)" && chmod 644 "$(DESTDIR)$(LIBDIR)/$(1)"

.PHONY: install
install: $(SHARED_LIBRARY) $(STATIC_LIBRARY) ## install for C and Fortran, with pkg-config's and CMake's files (PREFIX, DESTDIR)
	install -d "$(DESTDIR)$(INCLUDEDIR)" "$(DESTDIR)$(LIBDIR)/pkgconfig" "$(DESTDIR)$(LIBDIR)/cmake/ixview"
	install -m 644 include/ixview.h bindings/fortran/ixview.f90 "$(DESTDIR)$(INCLUDEDIR)"
	install -m 644 $(STATIC_LIBRARY) "$(DESTDIR)$(LIBDIR)"
	install -m 755 $(BUILD)/$(SONAME) "$(DESTDIR)$(LIBDIR)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libixview.so"
	@$(call install_template,pkgconfig/ixview.pc)
	@$(call install_template,cmake/ixview/ixview-config.cmake)
	@$(call install_template,cmake/ixview/ixview-config-version.cmake)

-include $(LIB_OBJECTS:.o=.d)
