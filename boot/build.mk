# The images: one for UEFI and one for direct boot, for each architecture.

# Per architecture: its flags, its PE machine type and the name of its file for direct boot.
FLAGS_x86_64 := -mgeneral-regs-only -mno-red-zone -fcf-protection=none "-DEFIAPI=__attribute__((ms_abi))"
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
	-Wa,--noexecstack -idirafter /usr/local/include -idirafter /usr/include
IMAGE_LDFLAGS := -nostdlib -Wl,-z,text,--no-dynamic-linker,--build-id=none \
	-Wl,--hash-style=sysv,--no-warn-rwx-segments,-z,max-page-size=4096

# Only GNU-EFI's headers are used. A system has efibind.h for its own architecture alone, and any
# 64-bit one gives the same types. tools/setup/system.sh looks in the same places.
HEADER_FOLDERS := $(subst :, ,$(CPATH)) /usr/local/include /usr/include
GNU_EFI ?= $(patsubst %/efi.h,%,$(firstword $(wildcard $(HEADER_FOLDERS:%=%/efi/efi.h))))
efi_bind_folder = $(dir $(firstword $(wildcard $(foreach arch,$(1) $(ARCHES),$(GNU_EFI)/$(arch)/efibind.h))))
efi_flags = $(addprefix -isystem ,$(GNU_EFI) $(call efi_bind_folder,$(1)) boot/uefi/include)

CONSOLE_FONT ?= $(firstword $(wildcard $(foreach font,spleen-8x16 default8x16,\
	$(foreach folder,share share/kbd lib/kbd,/usr/$(folder)/consolefonts/$(font).psfu.gz))))
FONT := $(BUILD)/font.psf
$(eval $(call record,$(BUILD)/font.source,CONSOLE_FONT))

$(FONT): tools/release/make-font.sh $(wildcard $(CONSOLE_FONT)) $(BUILD)/font.source
	$< "$(CONSOLE_FONT)" >$@

define IMAGE_RULES
SOURCES_$(1) := $(strip $(call sources_for,$(1)))
OBJECTS_$(1) := $$(SOURCES_$(1):%=$(BUILD)/$(1)/%.o)
CROSS_$(1) ?= $(if $(filter $(1),$(HOST_ARCH)),,$(1)-linux-gnu-)
CFLAGS_$(1) = $(IMAGE_CFLAGS) $(FLAGS_$(1)) -DPE_MACHINE=$(PE_MACHINE_$(1)) \
	-DARCH_GATE_H='"arch/$(1)/gate.h"' -DFONT_FILE='"$(FONT)"' $(call efi_flags,$(1))

COMPILER_$(1) := $$(call compiler_version,$$(CROSS_$(1))gcc)
COMPILING_$(1) = $$(CFLAGS_$(1)) $$(COMPILER_$(1))
LINKING_$(1) = $(IMAGE_LDFLAGS) $(LDFLAGS_$(1)) $(DIRECT_LDFLAGS_$(1)) $$(SOURCES_$(1))
$(call record,$(BUILD)/$(1)/compiling,COMPILING_$(1))
$(call record,$(BUILD)/$(1)/linking,LINKING_$(1))

$(BUILD)/$(1)/%.o: % $(BUILD)/$(1)/compiling
	$$(call step,CC)
	@mkdir -p $$(@D)
	$$(CROSS_$(1))gcc $$(CFLAGS_$(1)) -c -o $$@ $$<

$(BUILD)/$(1)/boot/console/font.S.o: $(FONT)

$(BUILD)/$(1)/uefi.elf: $$(filter-out $(BUILD)/$(1)/boot/direct/%,$$(OBJECTS_$(1)))
$(BUILD)/$(1)/direct.elf: $$(filter-out $(BUILD)/$(1)/boot/uefi/%,$$(OBJECTS_$(1)))
$(BUILD)/$(1)/uefi.elf: LINK_MODE := -static-pie
$(BUILD)/$(1)/direct.elf: LINK_MODE := $(or $(DIRECT_LDFLAGS_$(1)),-static-pie)
$(BUILD)/$(1)/uefi.elf $(BUILD)/$(1)/direct.elf: linker/$(1).lds linker/image.lds $(BUILD)/$(1)/linking
	$$(call step,LD)
	$$(CROSS_$(1))gcc $$(LINK_MODE) $(IMAGE_LDFLAGS) $(LDFLAGS_$(1)) -T linker/$(1).lds -o $$@ \
		$$(filter %.o,$$^) -lgcc

$(BUILD)/$(1)/pmutest.efi: $(BUILD)/$(1)/uefi.elf tools/release/check-pe.sh
	$$(CROSS_$(1))objcopy -O binary $$< $$@
	tools/release/check-pe.sh $$@

$(BUILD)/$(1)/$(DIRECT_$(1)): $(BUILD)/$(1)/direct.elf
	$$(CROSS_$(1))objcopy $(if $(filter %.elf,$(DIRECT_$(1))),--strip-debug,-O binary) $$< $$@

COMPILE_COMMANDS += $$(call compile_commands,$$(CROSS_$(1))gcc $$(CFLAGS_$(1)),$$(SOURCES_$(1)))
all: $(BUILD)/$(1)/pmutest.efi $(BUILD)/$(1)/$(DIRECT_$(1))
endef

$(foreach arch,$(WANTED_ARCHES),$(eval $(call IMAGE_RULES,$(arch))))

EFI_FILES := $(ARCHES:%=$(BUILD)/%/pmutest.efi)
DIRECT_FILES := $(foreach arch,$(ARCHES),$(BUILD)/$(arch)/$(DIRECT_$(arch)))
