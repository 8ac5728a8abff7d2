# Every build target. Each folder's own rules are in its build.mk.

VERSION := 0.1.0
BUILD := build
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/pmutest

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Werror
COMMON_CFLAGS := -std=gnu11 -O2 -g -I. -MMD -MP "-ffile-prefix-map=$(CURDIR)=." \
	-DPMUTEST_VERSION='"$(VERSION)"'
HOST_CFLAGS := $(COMMON_CFLAGS) $(WARNINGS) -D_GNU_SOURCE
# The binary archive has the libraries beside the programs.
HOST_LDFLAGS := -Wl,--disable-new-dtags,-rpath,'$$ORIGIN'
HOST_ARCH := $(shell uname -m)

# A line for each step; V=1 shows the commands instead.
ifndef V
.SILENT:
endif
SHOW_STEPS := $(if $(V)$(findstring s,$(firstword -$(MAKEFLAGS))),,yes)
step = $(if $(SHOW_STEPS),$(info [$(1)] $(or $(2),$@)))

.DELETE_ON_ERROR:
.SUFFIXES:
MAKEFLAGS += --no-builtin-rules
.PHONY: all clean help FORCE

# $(call record,FILE,VARIABLE): FILE is rewritten when the variable's value changes, and only then.
# What depends on it is rebuilt for new flags, another compiler or another list of sources.
define record
RECORDS += $(1)
ifneq ($$(strip $$(file <$(1))),$$(strip $$($(2))))
$(1): FORCE
endif
$(1):
	@mkdir -p $$(@D)
	@printf '%s\n' '$$(subst ','\'',$$(strip $$($(2))))' >$$@
endef

compiler_version = $(shell $(1) --version 2>/dev/null | head -n 1)
sources_in = $(sort $(shell find $(1) -name '*.[cS]'))
HOST_COMPILER := $(call compiler_version,$(CC))

# $(call compile_commands,COMMAND,SOURCES): entries for compile_commands.json, each with a comma.
json_text = "$(subst ",\",$(subst \,\\,$(1)))"
COMMA := ,
compile_commands = $(foreach source,$(filter %.c,$(2)),{"directory":$(call json_text,$(CURDIR))$(COMMA)\
	"file":"$(source)"$(COMMA)"command":$(call json_text,$(1) -c $(source))}$(COMMA))
COMPILE_COMMANDS =

all: ## Build the images, the model and pmutool

# The runner asks about its programs before every boot, so it is spared the rules for all else.
ARCHES := x86_64 aarch64 riscv64
RUNNER_GOALS := $(addprefix $(BUILD)/,host/pmutool host/pmumodel% $(addsuffix /pmutest.%,$(ARCHES)))
WANTS_MORE := $(filter-out $(RUNNER_GOALS),$(or $(MAKECMDGOALS),all))
WANTED_ARCHES := $(if $(WANTS_MORE),$(ARCHES),$(filter $(subst /, ,$(MAKECMDGOALS)),$(ARCHES)))

include $(wildcard boot/build.mk model/build.mk tools/build.mk tools/pmutool/*/build.mk \
	$(if $(WANTS_MORE),tools/release/build.mk check/build.mk check/*/build.mk))

# For editors and analysers. It is as new as the records of flags and sources that it comes from.
all: $(BUILD)/compile_commands.json
$(BUILD)/compile_commands.json: $(filter-out $(CHECK)/% $(LIBRARY)/%,$(RECORDS))
	$(file >$@.entries,$(COMPILE_COMMANDS))
	sed 's/}, */},\n/g; s/^ */[\n/; s/,\n$$/\n]/' $@.entries >$@ && rm $@.entries

clean: ## Remove everything built
	rm -rf $(BUILD)

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' $(MAKEFILE_LIST) | sort | expand -t 14

-include $(shell find $(if $(WANTS_MORE),$(BUILD),$(addprefix $(BUILD)/,host $(WANTED_ARCHES))) \
	-name '*.d' 2>/dev/null)
