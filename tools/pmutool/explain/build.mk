# The rules and cases that `pmutool explain` knows, taken from the image's sources.

CATALOG_SOURCES := $(filter %.c,$(call sources_in,tests))
$(eval $(call record,$(HOST_OBJ)/catalog_sources,CATALOG_SOURCES))

$(HOST_OBJ)/catalog.c: tools/pmutool/explain/catalog.awk $(CATALOG_SOURCES) $(HOST_OBJ)/catalog_sources
	awk -f $< $(CATALOG_SOURCES) >$@

$(HOST_OBJ)/catalog.o: $(HOST_OBJ)/catalog.c $(HOST_OBJ)/compiling
	$(CC) $(HOST_CFLAGS) -c -o $@ $<

$(BUILD)/host/pmutool: $(HOST_OBJ)/catalog.o
