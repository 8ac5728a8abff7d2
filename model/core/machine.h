/* The registers and memory of the CPU whose callback is running. */
#pragma once

#include "model/core/qemu_api.h"

/* By QEMU's name for it; NULL when this CPU has no such register. Slow: keep the result. */
struct qemu_plugin_register *machine_find_register(const char *name);
uint64_t machine_read_register(struct qemu_plugin_register *handle);
/* Leaves the end of out alone if the register is smaller. */
void machine_read_wide_register(struct qemu_plugin_register *handle, void *out, size_t size);
void machine_write_register(struct qemu_plugin_register *handle, uint64_t value);

/* Each returns false when the address is not mapped. Page permissions are not checked. */
bool machine_read_virtual(uint64_t address, void *out, size_t size);
bool machine_write_virtual(uint64_t address, const void *data, size_t size);
bool machine_read_physical(uint64_t address, void *out, size_t size);
bool machine_write_physical(uint64_t address, const void *data, size_t size);
