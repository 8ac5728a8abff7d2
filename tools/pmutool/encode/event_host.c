#include "tools/pmutool/encode/event_host.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct event_host_block {
    struct event_host_block *next;
    uint64_t contents[];
};

static void *allocate(void *context, size_t size)
{
    struct event_host *host = context;
    struct event_host_block *block = malloc(sizeof(*block) + size);

    if (!block)
        return NULL;
    block->next = host->blocks;
    host->blocks = block;
    return block->contents;
}

static enum events_path_kind path_kind(void *context, const char *path)
{
    struct stat status;

    (void)context;
    if (stat(path, &status) != 0)
        return EVENTS_PATH_MISSING;
    return S_ISDIR(status.st_mode) ? EVENTS_PATH_FOLDER : EVENTS_PATH_FILE;
}

/* A pipe has no size, so the buffer grows until the end or the limit. */
static const char *read_stream(struct event_host *host, FILE *stream, size_t *size)
{
    for (*size = 0; *size <= EVENTS_FILE_LIMIT && !feof(stream);) {
        if (*size == host->text_capacity) {
            size_t capacity = 2 * host->text_capacity + (1U << 20);
            char *text = realloc(host->text, capacity);

            if (!text)
                return "out of memory";
            host->text = text;
            host->text_capacity = capacity;
        }
        *size += fread(host->text + *size, 1, host->text_capacity - *size, stream);
        if (ferror(stream))
            return strerror(errno);
    }
    return NULL;
}

static const char *read_file(void *context, const char *path, const char **text, size_t *size)
{
    struct event_host *host = context;
    FILE *stream = fopen(path, "rb");
    const char *problem = NULL;
    struct stat status;

    if (!stream)
        return strerror(errno);
    if (fstat(fileno(stream), &status) == 0 && status.st_size > EVENTS_FILE_LIMIT)
        *size = (size_t)status.st_size;
    else
        problem = read_stream(host, stream, size);
    *text = host->text;
    (void)fclose(stream);
    return problem;
}

static const char *list_folder(void *context, const char *path,
                               void (*visit)(void *visitor, const char *name), void *visitor)
{
    DIR *folder = opendir(path);

    (void)context;
    if (!folder)
        return strerror(errno);
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        visit(visitor, entry->d_name);
    closedir(folder);
    return NULL;
}

struct events_memory event_host_memory(struct event_host *host)
{
    return (struct events_memory){allocate, host};
}

struct events_files event_host_files(struct event_host *host)
{
    return (struct events_files){path_kind, read_file, list_folder, host};
}

void event_host_release(struct event_host *host)
{
    while (host->blocks) {
        struct event_host_block *next = host->blocks->next;

        free(host->blocks);
        host->blocks = next;
    }
    free(host->text);
    *host = (struct event_host){0};
}
