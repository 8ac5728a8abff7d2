/* Allocation that ends the program when it fails, and growing arrays. */
#pragma once

#include <stddef.h>

#define LIST_OF(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
    }

#define LIST_APPEND(list, ...)                                                                     \
    do {                                                                                           \
        (list)->items = grow_array((list)->items, (list)->count, sizeof(*(list)->items));          \
        (list)->items[(list)->count++] = (__VA_ARGS__);                                            \
    } while (0)

/* Makes room for one more item. The capacity is implied: the count, rounded up to a power of 2. */
void *grow_array(void *items, size_t count, size_t item_size);

void *must_exist(void *allocation) __attribute__((returns_nonnull));
char *copy_text(const char *text);
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
