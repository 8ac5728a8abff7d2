#include "pmu/events/branch_kinds.h"

#include "lib/string.h"

#define UMASK2 BIT(40)
#define ATOM(native_model) (UINT32_C(0x20) << 24 | (native_model))
#define CORE(native_model) (UINT32_C(0x40) << 24 | (native_model))
#define MODELS(...) ((const uint8_t[]){__VA_ARGS__, 0})

/* check/unit/branch_kinds_test.c holds these to the vendors' event files. */
static const struct branch_kinds sandy_bridge = {{0x01c4, 0, 0x10c4, 0x02c4, 0x08c4, 0x20c4}};
static const struct branch_kinds ice_lake = {{0x11c4, 0x01c4, 0x10c4, 0x02c4, 0x08c4, 0x20c4}};
static const struct branch_kinds lion_cove = {
    {UMASK2 | 0x11c4, UMASK2 | 0x01c4, 0x10c4, 0x02c4, 0x08c4, 0x20c4}};
static const struct branch_kinds silvermont = {{0x7ec4, 0xfec4, 0, 0xf9c4, 0xf7c4, 0}};
static const struct branch_kinds darkmont = {{0x07c4, 0x03c4, 0x04c4, 0x30c4, 0x08c4, 0xfbc4}};
static const struct branch_kinds zen = {{0xd1, 0, 0, 0, 0xc8, 0xc4}};

/* Cougar Cove has Darkmont's unit masks, and Skymont still has Silvermont's. */
static const struct {
    uint32_t hybrid_id;
    const struct branch_kinds *kinds;
} by_native_model[] = {
    {ATOM(1), &silvermont}, {ATOM(2), &silvermont}, {ATOM(3), &silvermont}, {ATOM(4), &darkmont},
    {CORE(1), &ice_lake},   {CORE(2), &ice_lake},   {CORE(3), &lion_cove},  {CORE(4), &darkmont},
};

/* No hybrid part is here: without leaf 0x1a there is no telling which core this is. */
static const struct {
    const uint8_t *models;
    const struct branch_kinds *kinds;
} by_model[] = {
    {MODELS(0x2a, 0x2d, 0x3a, 0x3e, 0x3c, 0x3f, 0x45, 0x46, 0x3d, 0x47, 0x4f, 0x56, 0x4e, 0x5e,
            0x55, 0x8e, 0x9e, 0xa5, 0xa6),
     &sandy_bridge},
    {MODELS(0x7d, 0x7e, 0x6a, 0x6c, 0x8c, 0x8d, 0xa7, 0x8f, 0xcf, 0xad, 0xae), &ice_lake},
    {MODELS(0x37, 0x4a, 0x4c, 0x4d, 0x5a, 0x5c, 0x5f, 0x7a, 0x86, 0x96, 0x9c, 0xbe, 0xaf, 0xb6),
     &silvermont},
    {MODELS(0xdd), &darkmont},
};

const struct branch_kinds *branch_kinds_for(const char *vendor, uint32_t family, uint32_t model,
                                            uint32_t hybrid_id)
{
    if (!strcmp(vendor, "AuthenticAMD") || !strcmp(vendor, "HygonGenuine"))
        return family >= 0x17 && family <= 0x1a ? &zen : NULL;
    if (strcmp(vendor, "GenuineIntel") != 0)
        return NULL;
    for (size_t at = 0; at < ARRAY_SIZE(by_native_model); at++) {
        if (by_native_model[at].hybrid_id == hybrid_id)
            return by_native_model[at].kinds;
    }
    for (size_t at = 0; family == 6 && at < ARRAY_SIZE(by_model); at++) {
        for (const uint8_t *listed = by_model[at].models; *listed; listed++) {
            if (*listed == model)
                return by_model[at].kinds;
        }
    }
    return NULL;
}
