#include "tests/explore/aarch64/families.h"

const struct family *family_of(const struct pmu *pmu)
{
    return pmu->driver->family == FAMILY_APPLE ? &apple_family : &pmuv3_family;
}
