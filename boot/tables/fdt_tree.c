#include "boot/tables/fdt_tree.h"

#include "lib/string.h"

#define FDT_MAGIC 0xd00dfeed

enum {
    HEADER_MAGIC,
    HEADER_TOTALSIZE,
    HEADER_OFF_DT_STRUCT,
    HEADER_OFF_DT_STRINGS,
    HEADER_OFF_MEM_RSVMAP,
    HEADER_VERSION,
    HEADER_LAST_COMP_VERSION,
    HEADER_BOOT_CPUID_PHYS,
    HEADER_SIZE_DT_STRINGS,
    HEADER_SIZE_DT_STRUCT,
    HEADER_CELLS,
};

enum {
    TOKEN_BROKEN = 0,
    FDT_BEGIN_NODE = 1,
    FDT_END_NODE = 2,
    FDT_PROP = 3,
    FDT_NOP = 4,
    FDT_END = 9,
};

enum {
    CELL = 4,
    PROP_HEADER_SIZE = 12,
    SUPPORTED_VERSION = 17,
    LARGEST_TREE = 64 << 20,
    DEEPEST_NODE = 64,
    MOST_ADDRESS_CELLS = 4,
};

uint32_t fdt_cell_count(struct fdt_property property)
{
    return property.size / CELL;
}

uint64_t fdt_cells(struct fdt_property property, uint32_t first, uint32_t count)
{
    uint64_t value = 0;

    if ((uint64_t)first + count > fdt_cell_count(property))
        return 0;
    for (uint32_t i = first * CELL; i < (first + count) * CELL; i++)
        value = value << 8 | property.data[i];
    return value;
}

static uint32_t word_at(const struct fdt *fdt, uint32_t offset)
{
    struct fdt_property block = {fdt->structure, fdt->structure_size};

    return (uint32_t)fdt_cells(block, offset / CELL, 1);
}

/* Returns the token at `*offset` and steps past it. */
static uint32_t read_token(const struct fdt *fdt, uint32_t *offset)
{
    uint32_t token = word_at(fdt, *offset);
    uint64_t end = (uint64_t)*offset + CELL;

    if (token == FDT_BEGIN_NODE) {
        const uint8_t *last = memchr(fdt->structure + end, '\0', fdt->structure_size - end);

        if (!last)
            return TOKEN_BROKEN;
        end = (uint64_t)(last - fdt->structure) + 1;
    } else if (token == FDT_PROP) {
        end = (uint64_t)*offset + PROP_HEADER_SIZE + word_at(fdt, *offset + CELL);
        if (word_at(fdt, *offset + 2 * CELL) >= fdt->strings_size)
            return TOKEN_BROKEN;
    } else if (token != FDT_END_NODE && token != FDT_NOP && token != FDT_END) {
        return TOKEN_BROKEN;
    }
    end = (end + CELL - 1) / CELL * CELL;
    if (end > fdt->structure_size)
        return TOKEN_BROKEN;
    *offset = (uint32_t)end;
    return token;
}

static const char *check_structure(struct fdt *fdt)
{
    uint32_t offset = 0;
    uint32_t depth = 0;

    fdt->root = FDT_NONE;
    for (;;) {
        uint32_t start = offset;
        uint32_t token = read_token(fdt, &offset);

        if (token == FDT_BEGIN_NODE) {
            if (depth == 0)
                fdt->root = start;
            if (++depth > DEEPEST_NODE)
                return "nests more than 64 deep";
        } else if (token == FDT_END_NODE && depth > 0) {
            if (--depth == 0)
                break;
        } else if (token != FDT_NOP && (token != FDT_PROP || depth == 0)) {
            return "has a damaged structure block";
        }
    }
    fdt->structure_size = offset;
    return NULL;
}

const char *fdt_open(struct fdt *fdt, const void *blob, size_t limit)
{
    struct fdt_property header = {blob, HEADER_CELLS * CELL};

    if (!blob || limit < header.size || fdt_cells(header, HEADER_MAGIC, 1) != FDT_MAGIC)
        return "has no device-tree header";
    if (fdt_cells(header, HEADER_VERSION, 1) < SUPPORTED_VERSION ||
        fdt_cells(header, HEADER_LAST_COMP_VERSION, 1) > SUPPORTED_VERSION)
        return "is not compatible with version 17";

    uint64_t total = fdt_cells(header, HEADER_TOTALSIZE, 1);
    uint64_t structure = fdt_cells(header, HEADER_OFF_DT_STRUCT, 1);
    uint64_t strings = fdt_cells(header, HEADER_OFF_DT_STRINGS, 1);

    fdt->structure_size = (uint32_t)fdt_cells(header, HEADER_SIZE_DT_STRUCT, 1);
    fdt->strings_size = (uint32_t)fdt_cells(header, HEADER_SIZE_DT_STRINGS, 1);
    if (total > limit || total > LARGEST_TREE)
        return "claims to be larger than the memory that holds it";
    if (structure + fdt->structure_size > total || strings + fdt->strings_size > total)
        return "has a block that runs past its end";
    fdt->structure = header.data + structure;
    fdt->strings = (const char *)header.data + strings;
    /* Then every offset inside the block is that of a terminated string. */
    while (fdt->strings_size && fdt->strings[fdt->strings_size - 1])
        fdt->strings_size--;
    return check_structure(fdt);
}

const char *fdt_name(const struct fdt *fdt, fdt_node node)
{
    return node == FDT_NONE ? "" : (const char *)fdt->structure + node + CELL;
}

/* The next node in document order. `*depth` follows the nesting on the way there. */
static fdt_node walk(const struct fdt *fdt, fdt_node node, int *depth)
{
    uint32_t offset = node;

    if (read_token(fdt, &offset) != FDT_BEGIN_NODE)
        return FDT_NONE;
    for (++*depth;;) {
        uint32_t start = offset;
        uint32_t token = read_token(fdt, &offset);

        if (token == FDT_BEGIN_NODE)
            return start;
        if (token == TOKEN_BROKEN)
            return FDT_NONE;
        if (token == FDT_END_NODE)
            --*depth;
    }
}

fdt_node fdt_next_node(const struct fdt *fdt, fdt_node node)
{
    int depth = 0;

    return walk(fdt, node, &depth);
}

fdt_node fdt_first_child(const struct fdt *fdt, fdt_node node)
{
    int depth = 0;

    node = walk(fdt, node, &depth);
    return depth == 1 ? node : FDT_NONE;
}

fdt_node fdt_next_sibling(const struct fdt *fdt, fdt_node node)
{
    int depth = 0;

    do
        node = walk(fdt, node, &depth);
    while (node != FDT_NONE && depth > 0);
    return depth == 0 ? node : FDT_NONE;
}

fdt_node fdt_parent(const struct fdt *fdt, fdt_node node)
{
    fdt_node ancestors[DEEPEST_NODE];
    int depth = 0;

    for (fdt_node at = fdt->root; at != FDT_NONE; at = walk(fdt, at, &depth)) {
        ancestors[depth] = at;
        if (at == node)
            return depth ? ancestors[depth - 1] : FDT_NONE;
    }
    return FDT_NONE;
}

/* A path may leave out a node's unit address. */
static fdt_node find_child(const struct fdt *fdt, fdt_node parent, const char *name, size_t length)
{
    fdt_node node = fdt_first_child(fdt, parent);

    for (; node != FDT_NONE; node = fdt_next_sibling(fdt, node)) {
        const char *own = fdt_name(fdt, node);

        if (strncmp(own, name, length) == 0 && (own[length] == '\0' || own[length] == '@'))
            break;
    }
    return node;
}

fdt_node fdt_find_path(const struct fdt *fdt, const char *path, size_t length)
{
    fdt_node node = fdt->root;

    for (size_t start = 0, end = 0; start < length; start = ++end) {
        while (end < length && path[end] != '/')
            end++;
        if (end > start)
            node = find_child(fdt, node, path + start, end - start);
    }
    return node;
}

fdt_node fdt_find_phandle(const struct fdt *fdt, uint32_t phandle)
{
    fdt_node node = phandle ? fdt->root : FDT_NONE;

    while (node != FDT_NONE && fdt_u32(fdt, node, "phandle", 0) != phandle)
        node = fdt_next_node(fdt, node);
    return node;
}

struct fdt_property fdt_property(const struct fdt *fdt, fdt_node node, const char *name)
{
    uint32_t offset = node;
    uint32_t token = read_token(fdt, &offset) == FDT_BEGIN_NODE ? FDT_NOP : TOKEN_BROKEN;

    while (token == FDT_NOP || token == FDT_PROP) {
        uint32_t start = offset;

        token = read_token(fdt, &offset);
        if (token == FDT_PROP && strcmp(fdt->strings + word_at(fdt, start + 2 * CELL), name) == 0)
            return (struct fdt_property){fdt->structure + start + PROP_HEADER_SIZE,
                                         word_at(fdt, start + CELL)};
    }
    return (struct fdt_property){0};
}

uint32_t fdt_u32(const struct fdt *fdt, fdt_node node, const char *name, uint32_t fallback)
{
    struct fdt_property property = fdt_property(fdt, node, name);

    return property.size >= CELL ? (uint32_t)fdt_cells(property, 0, 1) : fallback;
}

uint64_t fdt_number(const struct fdt *fdt, fdt_node node, const char *name)
{
    struct fdt_property property = fdt_property(fdt, node, name);

    return fdt_cells(property, 0, fdt_cell_count(property) >= 2 ? 2 : 1);
}

const char *fdt_next_string(struct fdt_property property, const char *previous)
{
    const char *first = (const char *)property.data;
    size_t offset = previous ? (size_t)(previous - first) + strlen(previous) + 1 : 0;

    if (offset >= property.size || !memchr(first + offset, '\0', property.size - offset))
        return NULL;
    return first + offset;
}

bool fdt_has_string(const struct fdt *fdt, fdt_node node, const char *name, const char *wanted)
{
    struct fdt_property list = fdt_property(fdt, node, name);
    const char *string = fdt_next_string(list, NULL);

    while (string && strcmp(string, wanted) != 0)
        string = fdt_next_string(list, string);
    return string != NULL;
}

const char *fdt_compatible(const struct fdt *fdt, fdt_node node)
{
    return fdt_next_string(fdt_property(fdt, node, "compatible"), NULL);
}

bool fdt_is_enabled(const struct fdt *fdt, fdt_node node)
{
    const char *status = fdt_next_string(fdt_property(fdt, node, "status"), NULL);

    return !status || strcmp(status, "okay") == 0 || strcmp(status, "ok") == 0;
}

struct cell_sizes {
    uint32_t address, size;
};

static bool read_cell_sizes(const struct fdt *fdt, fdt_node bus, struct cell_sizes *cells)
{
    cells->address = fdt_u32(fdt, bus, "#address-cells", 2);
    cells->size = fdt_u32(fdt, bus, "#size-cells", 1);
    return bus != FDT_NONE && cells->address >= 1 && cells->address <= MOST_ADDRESS_CELLS &&
           cells->size <= MOST_ADDRESS_CELLS;
}

/* From an address on `bus` to one on its parent. An empty `ranges` maps one to one. */
static bool translate(const struct fdt *fdt, fdt_node bus, fdt_node parent, uint64_t *address)
{
    struct fdt_property ranges = fdt_property(fdt, bus, "ranges");
    struct cell_sizes inner;
    struct cell_sizes outer;

    if (!ranges.data || !read_cell_sizes(fdt, bus, &inner) || !read_cell_sizes(fdt, parent, &outer))
        return false;

    uint32_t entry = inner.address + outer.address + inner.size;

    for (uint32_t at = 0; at + entry <= fdt_cell_count(ranges); at += entry) {
        uint64_t start = fdt_cells(ranges, at, inner.address);
        uint64_t size = fdt_cells(ranges, at + inner.address + outer.address, inner.size);

        if (*address >= start && *address - start < size) {
            *address += fdt_cells(ranges, at + inner.address, outer.address) - start;
            return true;
        }
    }
    return ranges.size == 0;
}

bool fdt_region(const struct fdt *fdt, fdt_node node, uint32_t index, uint64_t *base,
                uint64_t *size)
{
    struct fdt_property reg = fdt_property(fdt, node, "reg");
    fdt_node bus = fdt_parent(fdt, node);
    struct cell_sizes cells;

    if (!read_cell_sizes(fdt, bus, &cells) ||
        index >= fdt_cell_count(reg) / (cells.address + cells.size))
        return false;

    uint32_t first = index * (cells.address + cells.size);
    uint64_t address = fdt_cells(reg, first, cells.address);

    while (bus != fdt->root) {
        fdt_node parent = fdt_parent(fdt, bus);

        if (!translate(fdt, bus, parent, &address))
            return false;
        bus = parent;
    }
    *base = address;
    *size = fdt_cells(reg, first + cells.address, cells.size);
    return true;
}
