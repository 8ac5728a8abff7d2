/* `pmutool decode`: from a raw selector back to its fields and names. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/pmutool/encode/encoder.h"
#include "tools/pmutool/util/commands.h"

/* IA32_PERFEVTSELx and AMD's PERF_CTL */
#define EVTSEL_USR BIT(16)
#define EVTSEL_OS BIT(17)
#define EVTSEL_INT BIT(20)
#define EVTSEL_EN BIT(22)
#define AMD_GUEST_ONLY BIT(40)
#define AMD_HOST_ONLY BIT(41)

/* PMEVTYPER<n>_EL0 */
#define PMEVTYPER_P BIT(31)
#define PMEVTYPER_U BIT(30)
#define PMEVTYPER_NSK BIT(29)
#define PMEVTYPER_NSU BIT(28)
#define PMEVTYPER_NSH BIT(27)
#define PMEVTYPER_M BIT(26)

static const char usage[] =
    "usage: pmutool decode [--events PATH]... [--pmu NAME] SELECTOR...\n\n"
    "Prints a line per PMU: SELECTOR PMU config=0xHEX terms=..., then the control bits that are\n"
    "set and the names of the events that have this selector.\n\n"
    "  SELECTOR       hexadecimal, as in r5101c4 or 0x4300c0: perf's config or the whole "
    "register\n" ENCODER_HELP;

#define X86 (1U << EVENTS_INTEL | 1U << EVENTS_AMD)

static const struct {
    uint32_t vendors;
    uint64_t bit;
    const char *name;
} controls[] = {
    {X86, EVTSEL_USR, "USR"},
    {X86, EVTSEL_OS, "OS"},
    {X86, EVTSEL_INT, "INT"},
    {X86, EVTSEL_EN, "EN"},
    {1U << EVENTS_AMD, AMD_GUEST_ONLY, "GuestOnly"},
    {1U << EVENTS_AMD, AMD_HOST_ONLY, "HostOnly"},
    {1U << EVENTS_ARM, PMEVTYPER_P, "P"},
    {1U << EVENTS_ARM, PMEVTYPER_U, "U"},
    {1U << EVENTS_ARM, PMEVTYPER_NSK, "NSK"},
    {1U << EVENTS_ARM, PMEVTYPER_NSU, "NSU"},
    {1U << EVENTS_ARM, PMEVTYPER_NSH, "NSH"},
    {1U << EVENTS_ARM, PMEVTYPER_M, "M"},
};

struct lookup {
    const struct encoder *encoder;
    const struct events_pmu *pmu;
    uint64_t config;
    const char *separator;
};

static void print_if_equal(void *context, const struct events_match *match)
{
    struct lookup *lookup = context;
    bool equal = match->general_config && match->general_config == lookup->config;

    for (uint32_t way = 0; way < match->way_count; way++)
        equal |= match->ways[way].config == lookup->config;
    if (!equal || match->pmu != lookup->pmu)
        return;
    fputs(lookup->separator, stdout);
    encoder_print_word(match->spec);
    lookup->separator = ",";
}

static void ignore_warning(void *context, const char *text)
{
    (void)context;
    (void)text;
}

static void try_name(void *context, const char *name)
{
    const struct encoder *encoder = ((struct lookup *)context)->encoder;
    struct events_message error;

    events_resolve(encoder->catalog, encoder->pmus, encoder->pmu_count, name,
                   &(struct events_listener){print_if_equal, ignore_warning, context}, &error);
}

static void decode_for(const struct encoder *encoder, const struct events_pmu *pmu,
                       const char *text, uint64_t selector)
{
    struct events_message terms;
    uint64_t rest = events_spell_terms(pmu->vendor, selector, &terms);
    struct lookup lookup = {encoder, pmu, selector & ~rest, " names="};
    const char *separator = " control=";

    printf("%s ", text);
    encoder_print_word(pmu->name);
    printf(" config=0x%" PRIx64 " terms=%s", lookup.config, terms.text);
    for (size_t i = 0; i < ARRAY_SIZE(controls); i++) {
        if (controls[i].vendors >> pmu->vendor & 1 && rest & controls[i].bit) {
            printf("%s%s", separator, controls[i].name);
            separator = ",";
            rest &= ~controls[i].bit;
        }
    }
    if (rest)
        printf(" other_bits=0x%" PRIx64, rest);
    printf(" vendor=%s", events_vendor_name(pmu->vendor));
    encoder_each_name(encoder, try_name, &lookup);
    putchar('\n');
}

static enum status decode(struct encoder *encoder, char **selectors)
{
    enum status status = STATUS_PASS;

    for (; *selectors; selectors++) {
        const char *digits = *selectors + (**selectors == 'r');
        char *end;

        errno = 0;
        uint64_t selector = strtoull(digits, &end, 16);

        if (!isxdigit((unsigned char)*digits) || *end || errno) {
            status = complain("'%s' is not a hexadecimal selector of up to 64 bits", *selectors);
            continue;
        }
        for (size_t i = 0; i < encoder->pmu_count; i++) {
            if (!encoder->pmus[i].only_when_named)
                decode_for(encoder, &encoder->pmus[i], *selectors, selector);
        }
    }
    return status;
}

int decode_main(int argc, char **argv)
{
    return encoder_main(argc, argv, &(struct encoder_command){usage, "selector", false, decode});
}
