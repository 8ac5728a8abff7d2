# The QEMU plugin, and a program that lists its profiles and defects without QEMU.

MODEL_ENTRY_POINTS := model/plugin.c model/info.c
MODEL_SOURCES := $(filter-out $(MODEL_ENTRY_POINTS),$(call sources_in,model))
MODEL_OBJECTS := $(MODEL_SOURCES:%.c=$(BUILD)/host/%.o)
MODEL_CFLAGS := $(HOST_CFLAGS) -fPIC -fvisibility=hidden -flto=2
MODEL_LIBS := -lZydis -lfdt

MODEL_COMPILING = $(HOST_COMPILER) $(MODEL_CFLAGS)
MODEL_LINKING = $(MODEL_SOURCES) $(HOST_LDFLAGS) $(MODEL_LIBS)
$(eval $(call record,$(BUILD)/host/model/compiling,MODEL_COMPILING))
$(eval $(call record,$(BUILD)/host/model/linking,MODEL_LINKING))

$(MODEL_OBJECTS) $(MODEL_ENTRY_POINTS:%.c=$(BUILD)/host/%.o): $(BUILD)/host/%.o: %.c \
		$(BUILD)/host/model/compiling
	@mkdir -p $(@D)
	$(call step,CC)
	$(CC) $(MODEL_CFLAGS) -c -o $@ $<

$(BUILD)/host/pmumodel.so: $(BUILD)/host/model/plugin.o $(MODEL_OBJECTS) $(BUILD)/host/model/linking
	$(call step,LD)
	$(CC) $(MODEL_CFLAGS) $(HOST_LDFLAGS) -shared -o $@ $(filter %.o,$^) $(MODEL_LIBS)

$(BUILD)/host/pmumodel-info: $(BUILD)/host/model/info.o $(MODEL_OBJECTS) $(BUILD)/host/model/linking
	$(call step,LD)
	$(CC) $(MODEL_CFLAGS) $(HOST_LDFLAGS) -o $@ $(filter %.o,$^) $(MODEL_LIBS)

.PHONY: model
all: model
COMPILE_COMMANDS += $(call compile_commands,$(CC) $(MODEL_CFLAGS),$(call sources_in,model))
model: $(BUILD)/host/pmumodel.so $(BUILD)/host/pmumodel-info ## Build the QEMU plugin alone

.PHONY: crosscheck
crosscheck: model $(BUILD)/host/pmutool ## Check the model against Debian's Linux
	check/crosscheck/run.sh
