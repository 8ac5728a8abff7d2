#include "lib/spe.h"

#define HEADER_PADDING 0x00
#define HEADER_END 0x01
#define HEADER_TIMESTAMP 0x71
/* It gives the next header two more bits of index; or, ahead of a zero, asks for alignment. */
#define IS_EXTENSION(header) (((header)&0xfc) == 0x20)
#define PAYLOAD_BYTES(header) ((size_t)1 << field(header, 5, 4))
#define ADDRESS_BITS 56
#define ADDRESSES (SPE_TOTAL_LATENCY - SPE_PC)
#define COUNTERS (SPE_EVENTS - SPE_TOTAL_LATENCY)

static void set(struct spe_record *record, uint32_t which, uint64_t value)
{
    record->present |= BIT(which);
    record->fields[which] = value;
}

/* False for a header that the architecture does not define. */
static bool take_unindexed_packet(struct spe_record *record, uint32_t header, uint64_t payload)
{
    if ((header & 0xfc) == 0x48) {
        set(record, SPE_CLASS, field(header, 1, 0));
        set(record, SPE_SUBCLASS, payload);
    } else if ((header & 0xfc) == 0x64) {
        set(record, SPE_CONTEXT, payload);
    } else if ((header & 0xce) == 0x42) {
        set(record, header & 1 ? SPE_DATA_SOURCE : SPE_EVENTS, payload);
    } else if (header == HEADER_TIMESTAMP) {
        set(record, SPE_TIMESTAMP, payload);
    } else {
        return false;
    }
    return true;
}

static bool take_packet(struct spe_record *record, uint32_t extension, uint32_t header,
                        uint64_t payload)
{
    uint32_t index = field(extension, 1, 0) << 3 | field(header, 2, 0);

    if ((header & 0xf8) == 0xb0) {
        if (index < ADDRESSES)
            set(record, SPE_PC + index, payload & low_bits(ADDRESS_BITS));
        if (index == SPE_PC)
            set(record, SPE_LEVEL, field(payload, 62, 61));
    } else if ((header & 0xf8) == 0x98) {
        if (index < COUNTERS)
            set(record, SPE_TOTAL_LATENCY + index, payload);
    } else {
        return !extension && take_unindexed_packet(record, header, payload);
    }
    return true;
}

enum spe_outcome spe_decode(const uint8_t *bytes, size_t size, size_t *offset,
                            struct spe_record *record)
{
    bool begun = false;

    *record = (struct spe_record){0};
    while (*offset < size) {
        size_t at = *offset;
        uint32_t extension = IS_EXTENSION(bytes[at]) ? bytes[at++] : 0;
        uint64_t payload = 0;
        uint32_t header;

        if (at == size)
            return SPE_CUT_SHORT;
        header = bytes[at++];
        if (header == HEADER_PADDING) {
            *offset =
                MIN(extension ? align_up(at, UINT64_C(2) << field(extension, 3, 0)) : at, size);
            continue;
        }
        if (header == HEADER_END && !extension) {
            *offset = at;
            return SPE_RECORD;
        }
        if (size - at < PAYLOAD_BYTES(header))
            return SPE_CUT_SHORT;
        for (size_t byte = PAYLOAD_BYTES(header); byte--;)
            payload = payload << 8 | bytes[at + byte];
        if (!take_packet(record, extension, header, payload))
            return SPE_BAD_PACKET;
        *offset = at + PAYLOAD_BYTES(header);
        if (header == HEADER_TIMESTAMP)
            return SPE_RECORD;
        begun = true;
    }
    return begun ? SPE_CUT_SHORT : SPE_END;
}
