# pmutool, the host program; the disk image; installing and the source archive.

HOST_OBJ := $(BUILD)/host/obj
# Image code that also builds on the host.
PORTABLE_SOURCES := $(call sources_in,lib pmu/events boot/options boot/tables)
PMUTOOL_MODULES := $(filter-out %/main.c,$(call sources_in,tools/pmutool))
PMUTOOL_LIBS := -ljansson -lm

PMUTOOL_OBJECTS := $(patsubst %.c,$(HOST_OBJ)/%.o,$(PMUTOOL_MODULES) $(PORTABLE_SOURCES))
HOST_COMPILING = $(HOST_COMPILER) $(HOST_CFLAGS)
HOST_LINKING = $(PMUTOOL_OBJECTS) $(PMUTOOL_LIBS)
$(eval $(call record,$(HOST_OBJ)/compiling,HOST_COMPILING))
$(eval $(call record,$(HOST_OBJ)/linking,HOST_LINKING))

$(HOST_OBJ)/%.o: %.c $(HOST_OBJ)/compiling
	@mkdir -p $(@D)
	$(CC) $(HOST_CFLAGS) -c -o $@ $<

$(HOST_OBJ)/libpmutool.a: $(PMUTOOL_OBJECTS) $(HOST_OBJ)/linking
	@mkdir -p $(@D) && rm -f $@
	$(AR) qcsD $@ $(filter %.o,$^)

$(BUILD)/host/pmutool: $(HOST_OBJ)/tools/pmutool/main.o $(HOST_OBJ)/libpmutool.a
	$(CC) -o $@ $^ $(PMUTOOL_LIBS)

all: $(BUILD)/host/pmutool

PREFIX := /usr/local
INSTALL_ROOT = $(DESTDIR)$(PREFIX)
RUNNER_PROGRAMS := run-qemu.sh tools/setup.sh $(wildcard tools/hosts/*-init) $(BUILD)/host/pmutool $(BUILD)/host/pmumodel-info
RUNNER_DATA := $(wildcard tools/runner/*.sh tools/setup/*.sh tools/known/*.txt) $(EFI_FILES) \
	$(DIRECT_FILES) $(BUILD)/host/pmumodel.so
DOCUMENTS := $(wildcard README.md CHANGELOG.md LICENSE docs/*.md docs/internals/*.md docs/examples/*)
# Of what is linked into the images. A system that leaves out documents has none to pass on.
NOTICES := "$(CACHE)/gnu-efi/x86_64/usr/share/doc/gnu-efi/copyright" \
	$(foreach package,fonts-spleen libjsmn-dev libstb-dev,/usr/share/doc/$(package)/copyright)

.PHONY: setup image install dist

setup: ## Install what `make` needs
	tools/setup.sh build

image: $(BUILD)/pmutest.img ## Build a disk image for a USB stick, which boots on every architecture

$(BUILD)/pmutest.img: tools/release/make-image.sh tools/release/pmutest.cfg $(EFI_FILES)
	tools/setup.sh disk gpt
	$< $@ $(filter-out $<,$^)

# $(call install_files,MODE,FILES,FOLDER): each file keeps its path below the folder.
install_files = set -e; for file in $(2); do \
	install -D -m $(1) $$file "$(INSTALL_ROOT)/$(3)/$$file"; done

install: $(RUNNER_PROGRAMS) $(RUNNER_DATA) ## Install pmutest-qemu and pmutool in PREFIX=
	rm -f "$(INSTALL_ROOT)"/lib/pmutest/tools/known/*.txt
	@$(call install_files,755,$(RUNNER_PROGRAMS),lib/pmutest)
	@$(call install_files,644,$(RUNNER_DATA),lib/pmutest)
	@$(call install_files,644,$(DOCUMENTS),share/doc/pmutest)
	for notice in $(NOTICES); do [ ! -f "$$notice" ] || install -D -m 644 "$$notice" \
		"$(INSTALL_ROOT)/share/doc/pmutest/notices/$$(basename "$${notice%/*}")"; done
	mkdir -p "$(INSTALL_ROOT)/bin"
	ln -sf ../lib/pmutest/run-qemu.sh "$(INSTALL_ROOT)/bin/pmutest-qemu"
	ln -sf ../lib/pmutest/$(BUILD)/host/pmutool "$(INSTALL_ROOT)/bin/pmutool"

dist: ## Write the source archive, build/pmutest-VERSION.tar.gz
	@mkdir -p $(BUILD)
	tools/release/make-dist.sh $(BUILD)/pmutest-$(VERSION).tar.gz
