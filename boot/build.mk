# The images: one for UEFI and one for direct boot, for each architecture.

ARCHES := x86_64 aarch64 riscv64

# Per architecture: its flags, its PE machine type and the name of its file for direct boot.
FLAGS_x86_64 := -mgeneral-regs-only -mno-red-zone -fcf-protection=none -DGNU_EFI_USE_MS_ABI
PE_MACHINE_x86_64 := 0x8664
DIRECT_x86_64 := pmutest.elf
DIRECT_LDFLAGS_x86_64 := -static -no-pie -Wl,--defsym=load_address=0x200000

# U-Boot keeps its own state in X18.
FLAGS_aarch64 := -mgeneral-regs-only -mstrict-align -ffixed-x18 -mno-outline-atomics \
	-mbranch-protection=none
PE_MACHINE_aarch64 := 0xaa64
DIRECT_aarch64 := pmutest.Image

# Firmware may leave the FPU off. The libraries are marked as using it, but what we call does not.
FLAGS_riscv64 := -march=rv64imac_zicsr_zifencei -mabi=lp64 -mstrict-align -mno-relax
LDFLAGS_riscv64 := -Wl,--no-warn-mismatch,--no-relax
PE_MACHINE_riscv64 := 0x5064
DIRECT_riscv64 := pmutest.Image

# Every folder is found by itself. One is left out of an image if it is named after another
# architecture, or has a file ARCHES that lacks this one. FOLDER/stubs/NAME.c is built where there
# is no FOLDER/ARCH/NAME.c. Within a suite, cases run in the order of this list.
IMAGE_FOLDERS := arch boot lib pmu tests
IMAGE_SOURCES := $(call sources_in,$(IMAGE_FOLDERS))
IMAGE_SOURCES := $(filter tests/suites/%,$(IMAGE_SOURCES)) $(filter-out tests/suites/%,$(IMAGE_SOURCES))
ARCHES_FILES := $(shell find $(IMAGE_FOLDERS) -name ARCHES)
foreign_folders = $(foreach list,$(ARCHES_FILES),$(if $(filter $(1),$(file <$(list))),,$(dir $(list))%))
is_foreign = $(filter $(filter-out $(1),$(ARCHES)),$(subst /, ,$(2)))
is_replaced = $(and $(findstring /stubs/,$(2)),$(wildcard $(subst /stubs/,/$(1)/,$(2))))
sources_for = $(foreach source,$(filter-out $(call foreign_folders,$(1)),$(IMAGE_SOURCES)),\
	$(if $(call is_foreign,$(1),$(source))$(call is_replaced,$(1),$(source)),,$(source)))

IMAGE_CFLAGS := $(COMMON_CFLAGS) $(WARNINGS) -ffreestanding -fpie -fshort-wchar \
	-include boot/hidden.h -fno-stack-protector -fno-stack-clash-protection -fno-strict-aliasing \
	-fno-asynchronous-unwind-tables -fno-delete-null-pointer-checks \
	-Wa,--noexecstack -idirafter /usr/include
IMAGE_LDFLAGS := -nostdlib -Wl,-z,text,--no-dynamic-linker,--build-id=none \
	-Wl,--hash-style=sysv,--no-warn-rwx-segments,-z,max-page-size=4096

FONT := $(BUILD)/font.psf

$(FONT): /usr/share/consolefonts/spleen-8x16.psfu.gz
	@mkdir -p $(@D)
	gzip -dc $< >$@
	@test "$$(od -An -N2 -tx1 $@)" = " 36 04" || { echo "$< is not a PSF 1 font" >&2; exit 1; }

define IMAGE_RULES
SOURCES_$(1) := $(strip $(call sources_for,$(1)))
OBJECTS_$(1) := $$(SOURCES_$(1):%=$(BUILD)/$(1)/%.o)
EFI_$(1) := "$(CACHE)"/gnu-efi/$(1)/usr
CFLAGS_$(1) = $(IMAGE_CFLAGS) $(FLAGS_$(1)) -DPE_MACHINE=$(PE_MACHINE_$(1)) \
	-DARCH_GATE_H='"arch/$(1)/gate.h"' -DFONT_FILE='"$(FONT)"' \
	-isystem $$(EFI_$(1))/include/efi -isystem $$(EFI_$(1))/include/efi/$(1)

COMPILING_$(1) = $$(CFLAGS_$(1)) $(call compiler_version,$(1)-linux-gnu-gcc)
LINKING_$(1) = $(IMAGE_LDFLAGS) $(LDFLAGS_$(1)) $(DIRECT_LDFLAGS_$(1)) $$(SOURCES_$(1))
$(call record,$(BUILD)/$(1)/compiling,COMPILING_$(1))
$(call record,$(BUILD)/$(1)/linking,LINKING_$(1))

$(BUILD)/$(1)/%.o: % $(BUILD)/$(1)/compiling
	@mkdir -p $$(@D)
	$(1)-linux-gnu-gcc $$(CFLAGS_$(1)) -c -o $$@ $$<

$(BUILD)/$(1)/boot/console/font.S.o: $(FONT)

$(BUILD)/$(1)/uefi.elf: $$(filter-out $(BUILD)/$(1)/boot/direct/%,$$(OBJECTS_$(1)))
$(BUILD)/$(1)/direct.elf: $$(filter-out $(BUILD)/$(1)/boot/uefi/%,$$(OBJECTS_$(1)))
$(BUILD)/$(1)/uefi.elf: LINK_MODE := -static-pie
$(BUILD)/$(1)/direct.elf: LINK_MODE := $(or $(DIRECT_LDFLAGS_$(1)),-static-pie)
$(BUILD)/$(1)/uefi.elf $(BUILD)/$(1)/direct.elf: linker/$(1).lds linker/image.lds $(BUILD)/$(1)/linking
	$(1)-linux-gnu-gcc $$(LINK_MODE) $(IMAGE_LDFLAGS) $(LDFLAGS_$(1)) -T linker/$(1).lds -o $$@ \
		$$(filter %.o,$$^) -lgcc

$(BUILD)/$(1)/pmutest.efi: $(BUILD)/$(1)/uefi.elf tools/release/check-pe.sh
	$(1)-linux-gnu-objcopy -O binary $$< $$@
	tools/release/check-pe.sh $$@

$(BUILD)/$(1)/$(DIRECT_$(1)): $(BUILD)/$(1)/direct.elf
	$(1)-linux-gnu-objcopy $(if $(filter %.elf,$(DIRECT_$(1))),--strip-debug,-O binary) $$< $$@

all: $(BUILD)/$(1)/pmutest.efi $(BUILD)/$(1)/$(DIRECT_$(1))
endef

$(foreach arch,$(ARCHES),$(eval $(call IMAGE_RULES,$(arch))))

EFI_FILES := $(ARCHES:%=$(BUILD)/%/pmutest.efi)
DIRECT_FILES := $(foreach arch,$(ARCHES),$(BUILD)/$(arch)/$(DIRECT_$(arch)))
