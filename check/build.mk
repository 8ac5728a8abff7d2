# The project's own tests. Test files are found by wildcard.

CHECK := $(BUILD)/check
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZED_CFLAGS := $(HOST_CFLAGS) -O1 -fno-omit-frame-pointer $(SANITIZE) -fsanitize=fuzzer-no-link
SANITIZED_SOURCES := $(PORTABLE_SOURCES) $(PMUTOOL_MODULES)

UNIT_TESTS := $(patsubst check/%.c,$(CHECK)/%,$(wildcard check/unit/*_test.c))
FUZZERS := $(patsubst check/%.c,$(CHECK)/%,$(wildcard check/fuzz/*_fuzz.c))

SANITIZED_COMPILING := $(SANITIZED_CFLAGS) $(call compiler_version,clang)
$(eval $(call record,$(CHECK)/compiling,SANITIZED_COMPILING))
$(eval $(call record,$(CHECK)/linking,SANITIZED_SOURCES))

$(CHECK)/obj/%.o: %.c $(CHECK)/compiling
	@mkdir -p $(@D)
	clang $(SANITIZED_CFLAGS) -c -o $@ $<

$(CHECK)/libsanitized.a: $(SANITIZED_SOURCES:%.c=$(CHECK)/obj/%.o) $(CHECK)/linking
	@mkdir -p $(@D) && rm -f $@
	$(AR) qcsD $@ $(filter %.o,$^)

# A test that needs more names further $(CHECK)/obj/ objects as prerequisites, or sets LDLIBS.
$(UNIT_TESTS): $(CHECK)/%: $(CHECK)/obj/check/%.o $(CHECK)/libsanitized.a
	@mkdir -p $(@D)
	clang $(SANITIZE) -o $@ $(filter %.o,$^) $(filter %.a,$^) -lcmocka $(PMUTOOL_LIBS) $(LDLIBS)

$(FUZZERS): $(CHECK)/%: $(CHECK)/obj/check/%.o $(CHECK)/libsanitized.a
	@mkdir -p $(@D)
	clang $(SANITIZE) -fsanitize=fuzzer -o $@ $(filter %.o,$^) $(filter %.a,$^) $(PMUTOOL_LIBS) \
		$(LDLIBS)

$(CHECK)/read_screen: $(CHECK)/obj/check/driver/read_screen.o
	clang $(SANITIZE) -o $@ $^

JOBS := 2
FUZZ_SECONDS := 30
NOISY_RUNS := 100
STEPS := 10000000
NOISY_STEPS := 1000000
export JOBS

# Boots come first because they take longest.
TESTS := $(sort $(wildcard check/boot/*.sh)) $(sort $(wildcard check/host/*.sh)) $(UNIT_TESTS) \
	$(FUZZERS) check/noise.sh check/order.sh check/defects.sh check/matrix.py lint
# ONLY= chooses tests by any part of their names, such as a source file's path.
CHOSEN_TESTS := $(if $(ONLY),$(foreach test,$(TESTS),$(if $(strip \
	$(foreach part,$(ONLY:.c=),$(findstring $(part),$(test)))),$(test))),$(TESTS))

# $(call prepare,GOALS): installs what the tests need, and only then builds.
prepare = tools/setup.sh test && $(MAKE) -s -j $(JOBS) $(1)

.PHONY: test unit matrix docs noise explore explore-score hosts fuzz bench

test: ## Set up and run all tests, or those whose names contain a word of ONLY=
	$(if $(strip $(CHOSEN_TESTS)),,$(error no test's name contains '$(ONLY)'))
	@$(call prepare,all image $(CHECK)/read_screen $(filter $(CHECK)/%,$(CHOSEN_TESTS)))
	@check/run.sh $(CHOSEN_TESTS)

unit: $(UNIT_TESTS) ## Run the unit tests only
	@check/run.sh $^

matrix: ## Run the defect matrix; ONLY= names files or defects, and NOISE= a seed
	@$(call prepare,all)
	@PMUTEST_BUILD="$(CURDIR)/$(BUILD)" check/matrix.py $(NOISE:%=--noise %) $(ONLY:%='%')

docs: $(BUILD)/host/pmumodel-info $(BUILD)/host/pmutool ## Rewrite the pages of rules and defects
	check/matrix.py --write-pages

noise: ## Look for false alarms with NOISY_RUNS=100 seeds on each profile of the noisy model
	@$(call prepare,all)
	@PMUTEST_BUILD="$(CURDIR)/$(BUILD)" check/noise.sh $(NOISY_RUNS)

.PHONY: baseline-noise
baseline-noise: ## Look for false regressions between noisy runs of one machine, PMU=intel-skylake
	@$(call prepare,all)
	@PMUTEST_BUILD="$(CURDIR)/$(BUILD)" check/baseline_noise.sh 11 $(PMU)

explore: ## Look for mismatches in STEPS=10000000 on the clean profiles, and NOISY_STEPS=1000000
	@$(call prepare,all)
	@PMUTEST_BUILD="$(CURDIR)/$(BUILD)" check/explore.py soak $(STEPS) $(NOISY_STEPS)

explore-score: ## Count the defects that the explorer alone catches; ONLY= names defects
	@$(call prepare,all)
	@PMUTEST_BUILD="$(CURDIR)/$(BUILD)" check/explore.py score $(ONLY:%='%')

.PHONY: order defects
order: ## Run each case alone, and SHUFFLES=10 shuffled runs, on each profile and on stock QEMU
	@$(call prepare,all)
	@PMUTEST_BUILD="$(CURDIR)/$(BUILD)" check/order.sh $(or $(SHUFFLES),10) 1

defects: ## Time a default run under each defect, or those that the glob ONLY= matches
	@$(call prepare,all)
	@PMUTEST_BUILD="$(CURDIR)/$(BUILD)" check/defects.sh 1 '$(or $(ONLY),*)'

hosts: ## Boot every real hypervisor and version, or those of ONLY= and ROWS=
	@$(call prepare,all)
	@ROWS='$(ROWS)' LIMIT_SECONDS=14400 check/run.sh $(sort $(wildcard check/hosts/*$(ONLY)*.sh))

fuzz: ## Fuzz each parser for FUZZ_SECONDS=30
	@$(call prepare,$(FUZZERS))
	@set -e; for program in $(filter $(FUZZERS),$(CHOSEN_TESTS)); do echo $$program; \
		check/driver/fuzz.sh $$program -max_total_time=$(FUZZ_SECONDS); done

bench: ## Measure speed against its targets; use an idle machine
	@$(call prepare,all)
	@JOBS=1 VERBOSE=1 check/run.sh $(sort $(wildcard check/bench/*$(ONLY)*.sh))

include check/lint.mk
