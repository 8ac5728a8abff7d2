# Every build target. Each folder's own rules are in its build.mk.

VERSION := 0.1.0
BUILD := build
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/pmutest

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Werror
COMMON_CFLAGS := -std=gnu11 -O2 -g -I. -MMD -MP "-ffile-prefix-map=$(CURDIR)=." \
	-DPMUTEST_VERSION='"$(VERSION)"'
HOST_CFLAGS := $(COMMON_CFLAGS) $(WARNINGS) -D_GNU_SOURCE

.DELETE_ON_ERROR:
.SUFFIXES:
.PHONY: all clean help FORCE

# $(call record,FILE,VARIABLE): FILE is rewritten when the variable's value changes, and only then.
# What depends on it is rebuilt for new flags, another compiler or another list of sources.
define record
ifneq ($$(file <$(1)),$$(strip $$($(2))))
$(1): FORCE
endif
$(1):
	@mkdir -p $$(@D)
	@printf '%s\n' '$$(subst ','\'',$$(strip $$($(2))))' >$$@
endef

compiler_version = $(shell $(1) --version 2>/dev/null | head -n 1)
sources_in = $(sort $(shell find $(1) -name '*.[cS]'))
HOST_COMPILER := $(call compiler_version,$(CC))

all: ## Build the images, the model and pmutool

include $(wildcard boot/build.mk model/build.mk tools/build.mk tools/pmutool/*/build.mk check/build.mk)

clean: ## Remove everything built
	rm -rf $(BUILD)

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' $(MAKEFILE_LIST) | sort | expand -t 14

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
