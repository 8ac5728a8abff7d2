/* pmutool spe: the image's own decoder, on a buffer that was saved to a file. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/spe.h"
#include "tools/pmutool/util/blob.h"
#include "tools/pmutool/util/commands.h"
#include "tools/pmutool/util/status.h"

static const struct {
    const char *name;
    bool is_decimal;
} fields[SPE_FIELDS] = {
    [SPE_PC] = {"pc", false},
    [SPE_TARGET] = {"target", false},
    [SPE_DATA_ADDRESS] = {"data", false},
    [SPE_PHYSICAL_ADDRESS] = {"physical", false},
    [SPE_PREVIOUS_TARGET] = {"previous-target", false},
    [SPE_TOTAL_LATENCY] = {"latency", true},
    [SPE_ISSUE_LATENCY] = {"issue-latency", true},
    [SPE_TRANSLATION_LATENCY] = {"translation-latency", true},
    [SPE_EVENTS] = {"events", false},
    [SPE_CLASS] = {"class", true},
    [SPE_SUBCLASS] = {"subclass", false},
    [SPE_LEVEL] = {"el", true},
    [SPE_CONTEXT] = {"context", false},
    [SPE_DATA_SOURCE] = {"source", false},
    [SPE_TIMESTAMP] = {"timestamp", true},
};

static void print_record(const struct spe_record *record)
{
    const char *gap = "";

    for_each_bit(at, record->present) {
        printf(fields[at].is_decimal ? "%s%s=%" PRIu64 : "%s%s=0x%" PRIx64, gap, fields[at].name,
               record->fields[at]);
        gap = " ";
    }
    putchar('\n');
}

static enum status print_records(const char *path, const struct blob *buffer)
{
    struct spe_record record;
    enum spe_outcome outcome;
    size_t offset = 0;

    while ((outcome = spe_decode(buffer->bytes, buffer->size, &offset, &record)) == SPE_RECORD)
        print_record(&record);
    if (outcome == SPE_END)
        return STATUS_PASS;
    if (outcome == SPE_CUT_SHORT)
        complain("%s: the last record is cut off at byte %zu", path, offset);
    else
        complain("%s: byte %zu, 0x%02x, starts no SPE packet", path, offset, buffer->bytes[offset]);
    return STATUS_FAIL;
}

int spe_main(int argc, char **argv)
{
    struct blob buffer = {0};
    enum status status;

    if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)) {
        puts("usage: pmutool spe FILE\n\n"
             "Prints a line for each record in FILE, which holds the raw bytes of an Arm SPE\n"
             "buffer, at most 64 MiB. Exit status: 2 FILE cannot be used; 1 a packet is broken.");
        return STATUS_PASS;
    }
    if (argc != 2 || argv[1][0] == '-')
        return (int)complain("spe needs one file; see pmutool spe --help");
    status = blob_read(argv[1], &buffer) ? print_records(argv[1], &buffer)
                                         : complain("%s: %s", argv[1], strerror(errno));
    free(buffer.bytes);
    return (int)status;
}
