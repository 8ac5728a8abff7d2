# The linters, and the check of the layers. A stamp per file limits the work to what has changed.

LINT := $(BUILD)/lint
CODE_FOLDERS := $(wildcard arch boot check lib model pmu tests tools)
C_FILES := $(sort $(shell find $(CODE_FOLDERS) -name '*.[ch]'))
SHELL_FILES := run-qemu.sh .ci/run $(sort $(shell find $(CODE_FOLDERS) -name '*.sh'))
PYTHON_FILES := $(sort $(shell find $(CODE_FOLDERS) -name '*.py'))
SHELL_LIBRARIES := check/lib.sh $(wildcard check/driver/*.sh tools/runner/*.sh tools/setup/*.sh)
HOST_SOURCES := $(filter check/%.c model/%.c tools/%.c,$(C_FILES))
# Code that all the images share is checked once, as part of the first.
FIRST_ARCH := $(firstword $(ARCHES))
image_sources = $(filter %.c,$(filter-out $(if $(filter $(1),$(FIRST_ARCH)),,$(SOURCES_$(FIRST_ARCH))),\
	$(SOURCES_$(1))))
GCC_ONLY_FLAGS := -fno-toplevel-reorder -Wa,% -fno-stack-clash-protection -mstrict-align
# clang 14 counts Zicsr and Zifencei as part of the base ISA, and refuses their names.
clang_flags = $(subst _zicsr_zifencei,,$(filter-out $(GCC_ONLY_FLAGS),$(1)))

FORMAT_STAMPS := $(C_FILES:%=$(LINT)/format/%.ok)
LINT_STAMPS := $(SHELL_FILES:%=$(LINT)/shell/%.ok) \
	$(HOST_SOURCES:%=$(LINT)/host/%.ok) \
	$(foreach arch,$(ARCHES),$(patsubst %,$(LINT)/$(arch)/%.ok,$(call image_sources,$(arch))))

# A tenth of the analyzer's usual budget for each function keeps a cold run short.
TIDY_FLAGS := -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=22500

# $(call tidy,FLAGS): clang-tidy cannot list the headers that it read, so clang does.
define tidy
	@mkdir -p $(@D)
	@clang $(filter-out -MMD -MP,$(1)) -w -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	@clang-tidy --quiet $< -- $(filter-out -MMD -MP,$(1)) $(TIDY_FLAGS) >$(@:.ok=.txt) || { \
		grep -E '(error|warning): ' $(@:.ok=.txt); echo "details: $(@:.ok=.txt)"; false; }
	@touch $@
endef

$(LINT)/host/%.ok: % .clang-tidy
	$(call tidy,$(HOST_CFLAGS))

define IMAGE_LINT_RULE
$(LINT)/$(1)/%.ok: % .clang-tidy
	$$(call tidy,--target=$(1)-linux-gnu $$(call clang_flags,$$(CFLAGS_$(1))))
endef
$(foreach arch,$(ARCHES),$(eval $(call IMAGE_LINT_RULE,$(arch))))

$(LINT)/format/%.ok: % .clang-format
	@mkdir -p $(@D)
	@clang-format --dry-run --Werror $<
	@touch $@

$(LINT)/shell/%.ok: % .shellcheckrc $(SHELL_LIBRARIES)
	@mkdir -p $(@D)
	@shellcheck $(if $(filter run-qemu.sh tools/setup.sh,$<),--check-sourced) $<
	@touch $@

# Versions of clang-format disagree, so one of them, Debian 12's, has to be the judge.
FORMAT_VERSION := 14
format_version_matches = clang-format --version | grep -q 'version $(FORMAT_VERSION)\.' || \
	{ echo "formatting needs clang-format $(FORMAT_VERSION), and is left alone" >&2; false; }

.PHONY: lint lint-code lint-format lint-layers lint-python format

lint: ## Check all code with the linters, and the layers for cycles
	@tools/setup.sh lint
	@$(MAKE) -s -k -O -j $(JOBS) lint-code lint-layers lint-python \
		$$($(format_version_matches) && echo lint-format)

lint-code: $(LINT_STAMPS)
lint-format: $(FORMAT_STAMPS)

lint-python:
	@flake8 --max-line-length 100 $(PYTHON_FILES)
	@MYPYPATH=check mypy --strict --explicit-package-bases --no-error-summary --ignore-missing-imports --cache-dir $(LINT)/mypy \
		$(filter-out check/driver/lava.py,$(PYTHON_FILES))

lint-layers: all
	@status=0; check() { check/driver/layers.py "$$@" || status=1; }; \
	$(foreach arch,$(ARCHES),check $(BUILD)/$(arch) $(OBJECTS_$(arch));) \
	check $(BUILD)/host $(MODEL_OBJECTS); \
	check $(HOST_OBJ) $(PMUTOOL_OBJECTS) $(HOST_OBJ)/tools/pmutool/main.o; exit $$status

format: ## Rewrite all C code with clang-format
	@$(format_version_matches)
	@clang-format -i $(C_FILES)
