/* Navigation in a flattened device tree. fdt_open() checks the whole structure once. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A node is its offset in the structure block. FDT_NONE acts as a node with nothing in it. */
typedef uint32_t fdt_node;
#define FDT_NONE UINT32_MAX

struct fdt {
    const uint8_t *structure;
    uint32_t structure_size;
    const char *strings;
    uint32_t strings_size;
    fdt_node root;
};

/* `data` is NULL for a property that is absent. */
struct fdt_property {
    const uint8_t *data;
    uint32_t size;
};

/* Returns NULL, or what is wrong with the blob. */
const char *fdt_open(struct fdt *fdt, const void *blob, size_t limit);

const char *fdt_name(const struct fdt *fdt, fdt_node node);
fdt_node fdt_next_node(const struct fdt *fdt, fdt_node node); /* in document order */
fdt_node fdt_first_child(const struct fdt *fdt, fdt_node node);
fdt_node fdt_next_sibling(const struct fdt *fdt, fdt_node node);
fdt_node fdt_parent(const struct fdt *fdt, fdt_node node);
fdt_node fdt_find_path(const struct fdt *fdt, const char *path, size_t length);
fdt_node fdt_find_phandle(const struct fdt *fdt, uint32_t phandle);

struct fdt_property fdt_property(const struct fdt *fdt, fdt_node node, const char *name);
uint32_t fdt_cell_count(struct fdt_property property);
/* `count` cells from index `first` as one number: its low 64 bits, or 0 if out of range. */
uint64_t fdt_cells(struct fdt_property property, uint32_t first, uint32_t count);
uint32_t fdt_u32(const struct fdt *fdt, fdt_node node, const char *name, uint32_t fallback);
/* A number that bindings allow in one cell or two, or 0. */
uint64_t fdt_number(const struct fdt *fdt, fdt_node node, const char *name);
/* The string after `previous` (NULL for the first) in a list, or NULL at its end. */
const char *fdt_next_string(struct fdt_property property, const char *previous);
bool fdt_has_string(const struct fdt *fdt, fdt_node node, const char *name, const char *wanted);
/* The first, most exact, of its compatible strings, or NULL. */
const char *fdt_compatible(const struct fdt *fdt, fdt_node node);
bool fdt_is_enabled(const struct fdt *fdt, fdt_node node);

/* Entry `index` of a node's `reg`, translated through every `ranges` to a CPU address. */
bool fdt_region(const struct fdt *fdt, fdt_node node, uint32_t index, uint64_t *base,
                uint64_t *size);
