/* Any bytes, as the buffer of Arm's Statistical Profiling Extension. */
#include <assert.h>

#include "lib/spe.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct spe_record record;
    enum spe_outcome outcome;
    size_t offset = 0;

    do {
        size_t before = offset;

        outcome = spe_decode(data, size, &offset, &record);
        assert(offset >= before && offset <= size);
        assert(outcome != SPE_RECORD || offset > before);
        assert(outcome != SPE_BAD_PACKET || offset < size);
        assert(outcome != SPE_END || (offset == size && !record.present));
        for (uint32_t at = 0; at < SPE_FIELDS; at++)
            assert(record.present & BIT(at) || !record.fields[at]);
    } while (outcome == SPE_RECORD);
    return 0;
}
