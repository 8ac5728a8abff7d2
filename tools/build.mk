# pmutool, the host program.

HOST_OBJ := $(BUILD)/host/obj
# Image code that also builds on the host.
PORTABLE_SOURCES := $(call sources_in,lib pmu/events pmu/errata boot/options boot/tables)
PMUTOOL_MODULES := $(filter-out %/main.c,$(call sources_in,tools/pmutool))
PMUTOOL_LIBS := -ljansson -lm

PMUTOOL_OBJECTS := $(patsubst %.c,$(HOST_OBJ)/%.o,$(PMUTOOL_MODULES) $(PORTABLE_SOURCES))
HOST_COMPILING = $(HOST_COMPILER) $(HOST_CFLAGS)
HOST_LINKING = $(PMUTOOL_OBJECTS) $(HOST_LDFLAGS) $(PMUTOOL_LIBS)
$(eval $(call record,$(HOST_OBJ)/compiling,HOST_COMPILING))
$(eval $(call record,$(HOST_OBJ)/linking,HOST_LINKING))

$(HOST_OBJ)/%.o: %.c $(HOST_OBJ)/compiling
	@mkdir -p $(@D)
	$(call step,CC)
	$(CC) $(HOST_CFLAGS) -c -o $@ $<

$(HOST_OBJ)/libpmutool.a: $(PMUTOOL_OBJECTS) $(HOST_OBJ)/linking
	@mkdir -p $(@D) && rm -f $@
	$(AR) qcsD $@ $(filter %.o,$^)

$(BUILD)/host/pmutool: $(HOST_OBJ)/tools/pmutool/main.o $(HOST_OBJ)/libpmutool.a
	$(call step,LD)
	$(CC) $(HOST_LDFLAGS) -o $@ $^ $(PMUTOOL_LIBS)

all: $(BUILD)/host/pmutool
COMPILE_COMMANDS += $(call compile_commands,$(CC) $(HOST_CFLAGS),$(call sources_in,tools check))

.PHONY: setup
setup: ## Install what `make` needs
	tools/setup.sh build
