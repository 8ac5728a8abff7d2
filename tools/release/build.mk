# The disk image, the event library, the manual pages; installing, and the archives.

.PHONY: image library install dist

image: $(BUILD)/pmutest.img ## Build a disk image for a USB stick, which boots on every architecture

$(BUILD)/pmutest.img: tools/release/make-image.sh tools/release/pmutest.cfg $(EFI_FILES)
	$(call step,DISK)
	tools/setup.sh disk gpt
	$< $@ $(filter-out $<,$^)

LIBRARY := $(BUILD)/library
LIBRARY_HEADERS := pmu/events/events.h tools/pmutool/encode/event_host.h
LIBRARY_SOURCES := $(call sources_in,pmu/events) lib/text.c lib/format.c \
	tools/pmutool/encode/event_host.c
$(eval $(call record,$(LIBRARY)/linking,LIBRARY_SOURCES))

library: $(LIBRARY)/libpmuevents.a ## Build the event library

$(LIBRARY)/%.o: %.c $(HOST_OBJ)/compiling
	$(call step,CC)
	@mkdir -p $(@D)
	$(CC) $(HOST_CFLAGS) -fPIC -c -o $@ $<

# One object, in which only what the headers declare is global, so that no other name can clash.
$(LIBRARY)/libpmuevents.a: $(LIBRARY_SOURCES:%.c=$(LIBRARY)/%.o) $(LIBRARY)/linking
	$(call step,AR)
	grep -ohE '\b(events|event_host)_[a-z_]+\(' $(LIBRARY_HEADERS) | tr -d '(' >$(@D)/symbols
	$(CC) -r -nostdlib -o $(@D)/pmuevents.o $(filter %.o,$^)
	objcopy --keep-global-symbols=$(@D)/symbols $(@D)/pmuevents.o
	rm -f $@ && $(AR) qcsD $@ $(@D)/pmuevents.o

MANUAL_PAGES := $(addprefix $(BUILD)/man/,man1/pmutest-qemu.1 man1/pmutool.1 man7/pmutest.7)

$(BUILD)/host/list-options: $(HOST_OBJ)/tools/release/list_options.o $(HOST_OBJ)/libpmutool.a
	$(call step,LD)
	$(CC) -o $@ $^

$(MANUAL_PAGES): tools/release/make-manual.sh $(wildcard tools/runner/*.sh) $(BUILD)/host/pmutool \
		$(BUILD)/host/list-options
	$(call step,MAN)
	@mkdir -p $(@D)
	$< $(BUILD)/host $(@F) >$@

PREFIX := /usr/local
INSTALL_ROOT = $(DESTDIR)$(PREFIX)
HOST_PROGRAMS := $(BUILD)/host/pmutool $(BUILD)/host/pmumodel-info
RUNNER_PROGRAMS := run-qemu.sh tools/setup.sh $(wildcard tools/hosts/*-init) $(HOST_PROGRAMS)
RUNNER_DATA := $(filter-out $(RUNNER_PROGRAMS),$(wildcard tools/runner/*.sh tools/setup/*.sh \
	tools/hosts/* tools/known/*.txt)) $(EFI_FILES) $(DIRECT_FILES) $(BUILD)/host/pmumodel.so
DOCUMENTS := $(wildcard README.md CHANGELOG.md LICENSE docs/*.md docs/internals/*.md \
	docs/examples/*.* docs/examples/*/*)
INSTALLED := $(RUNNER_PROGRAMS) $(RUNNER_DATA) $(BUILD)/pmutest.img $(MANUAL_PAGES) \
	$(LIBRARY)/libpmuevents.a
# Of what is linked into the programs. A system that leaves out documents has none to pass on.
NOTICES := $(foreach package,gnu-efi fonts-spleen libjsmn-dev libstb-dev libjansson-dev libzydis-dev libfdt-dev \
	libzycore-dev,$(wildcard /usr/share/doc/$(package)/copyright))

# $(call install_files,MODE,FILES,FOLDER[,START]): each file keeps its path, less that start.
install_files = set -e; for file in $(2); do \
	install -D -m $(1) $$file "$(INSTALL_ROOT)/$(3)/$${file\#$(4)}"; done

install: $(INSTALLED) ## Install the runner, pmutool, the images, the manual and the library in PREFIX=
	$(call step,INSTALL,$(INSTALL_ROOT))
	$(call install_files,755,$(RUNNER_PROGRAMS),lib/pmutest)
	$(call install_files,644,$(RUNNER_DATA),lib/pmutest)
	$(call install_files,644,$(DOCUMENTS),share/doc/pmutest)
	$(call install_files,644,$(NOTICES),share/doc/pmutest/notices,/usr/share/doc/)
	$(call install_files,644,$(MANUAL_PAGES),share,$(BUILD)/)
	$(call install_files,644,$(BUILD)/pmutest.img,share/pmutest,$(BUILD)/)
	mkdir -p "$(INSTALL_ROOT)"/bin "$(INSTALL_ROOT)"/lib/pkgconfig "$(INSTALL_ROOT)"/include/pmuevents
	ln -sf ../lib/pmutest/run-qemu.sh "$(INSTALL_ROOT)/bin/pmutest-qemu"
	ln -sf ../lib/pmutest/$(BUILD)/host/pmutool "$(INSTALL_ROOT)/bin/pmutool"
	install -m 644 $(LIBRARY)/libpmuevents.a "$(INSTALL_ROOT)/lib"
	set -e; for header in $(LIBRARY_HEADERS); do sed 's,"pmu/events/,",' $$header | \
		install -m 644 /dev/stdin "$(INSTALL_ROOT)/include/pmuevents/$${header##*/}"; done
	sed 's/@VERSION@/$(VERSION)/' tools/release/pmuevents.pc.in | \
		install -m 644 /dev/stdin "$(INSTALL_ROOT)/lib/pkgconfig/pmuevents.pc"

BINARY_NAME := pmutest-$(VERSION)-$(HOST_ARCH)

dist: $(INSTALLED) ## Write the source archive and the binary one, in build/
	$(call step,TAR,$(BUILD)/pmutest-$(VERSION).tar.gz)
	$(call step,TAR,$(BUILD)/$(BINARY_NAME).tar.gz)
	rm -rf $(BUILD)/$(BINARY_NAME)
	$(MAKE) -s install DESTDIR= PREFIX=$(BUILD)/$(BINARY_NAME)
	tools/release/make-dist.sh $(BUILD)/pmutest-$(VERSION).tar.gz $(BUILD)/$(BINARY_NAME)
	rm -rf $(BUILD)/$(BINARY_NAME)
