/* `pmutool encode` and `pmutool events`: print the selector of each event on each PMU that has it.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "lib/glob.h"
#include "tools/pmutool/encode/encoder.h"
#include "tools/pmutool/util/commands.h"
#include "tools/pmutool/util/status.h"

static const char usage[] =
    "usage: pmutool encode [--events PATH]... [--pmu NAME] SPEC...\n"
    "       pmutool encode --events PATH... [--pmu NAME] --all\n"
    "\n"
    "Prints a line per match: SPEC PMU config=0xHEX, then further key=value words.\n"
    "\n"
    "  SPEC           an event in perf's syntax: cycles:u, r01c4, BR_INST_RETIRED.NEAR_TAKEN,\n"
    "                 cpu/event=0xc4,umask=0x20/, or a group in braces\n" ENCODER_HELP
    "  --all          every event in the files; those refused go to standard error\n";

static void print_counters(const struct events_match *match)
{
    const char *separator = " counters=";

    if (match->fixed_counter != EVENTS_NOT_FIXED)
        printf(" fixed=%" PRId32, match->fixed_counter);
    if (match->general_config)
        printf(" general=0x%" PRIx64, match->general_config);
    for (uint32_t i = 0; i < 64 && match->counters != EVENTS_ANY_COUNTER; i++) {
        if (match->counters >> i & 1) {
            printf("%s%" PRIu32, separator, i);
            separator = ",";
        }
    }
    if (match->taken_alone)
        printf(" alone=1");
}

static void print_extra_msr(const struct events_match *match)
{
    if (match->msr_term)
        printf(" msr=0x%" PRIx32 " %s=0x%" PRIx64, match->ways[0].msr, match->msr_term,
               match->msr_value);
    for (uint32_t i = 1; i < match->way_count; i++)
        printf("%s0x%" PRIx64 ":0x%" PRIx32, i == 1 ? " or=" : ",", match->ways[i].config,
               match->ways[i].msr);
}

static void print_modifiers(const struct events_match *match)
{
    static const char letters[] = "ukhGH";

    if (match->modifiers)
        printf(" modifiers=");
    for (uint32_t i = 0; letters[i]; i++)
        if (match->modifiers >> i & 1)
            putchar(letters[i]);
    printf("%.*s", (int)match->precision, "ppp");
    if (match->precise_only)
        printf(" precise=only");
    if (match->period)
        printf(" period=%" PRIu64, match->period);
    if (match->group)
        printf(" group=%" PRIu32, match->group);
}

static void print_match(void *context, const struct events_match *match)
{
    (void)context;
    encoder_print_word(match->spec);
    putchar(' ');
    encoder_print_word(match->pmu->name);
    printf(" config=0x%" PRIx64, match->ways[0].config);
    print_extra_msr(match);
    print_counters(match);
    print_modifiers(match);
    if (match->pmu->vendor == EVENTS_RISCV)
        printf(" sbi=%s", match->firmware ? "firmware" : match->generic ? "hardware" : "raw");
    printf(" vendor=%s source=", events_vendor_name(match->pmu->vendor));
    encoder_print_word(match->file ? match->file : match->generic ? "generic" : "raw");
    putchar('\n');
}

static bool encode_spec(const struct encoder *encoder, const char *spec)
{
    static const struct events_listener printer = {print_match, encoder_warn, NULL};
    struct events_message error;

    if (events_resolve(encoder->catalog, encoder->pmus, encoder->pmu_count, spec, &printer, &error))
        return true;
    complain("%s", error.text);
    return false;
}

static void encode_listed_name(void *encoder, const char *name)
{
    encode_spec(encoder, name);
}

static enum status encode(struct encoder *encoder, char **specs)
{
    bool succeeded = true;

    if (encoder->all)
        events_each_name(encoder->catalog, encode_listed_name, encoder);
    for (; *specs; specs++)
        succeeded &= encode_spec(encoder, *specs);
    return succeeded ? STATUS_PASS : STATUS_USAGE;
}

int encode_main(int argc, char **argv)
{
    return encoder_main(argc, argv, &(struct encoder_command){usage, "event", true, encode});
}

struct search {
    const struct encoder *encoder;
    char **words;
    size_t found;
};

static void list_if_wanted(void *context, const char *name)
{
    static const struct events_listener printer = {print_match, encoder_warn, NULL};
    struct search *search = context;
    const struct encoder *encoder = search->encoder;
    struct events_message error;

    for (char **word = search->words; *word; word++) {
        if (strpbrk(*word, "*?") ? !glob_match(*word, name) : !strcasestr(name, *word))
            return;
    }
    search->found +=
        events_resolve(encoder->catalog, encoder->pmus, encoder->pmu_count, name, &printer, &error);
}

static enum status list_events(struct encoder *encoder, char **words)
{
    struct search search = {encoder, words, 0};

    encoder_each_name(encoder, list_if_wanted, &search);
    if (search.found)
        return STATUS_PASS;
    complain("no usable event matches");
    return STATUS_FAIL;
}

int events_main(int argc, char **argv)
{
    static const char events_usage[] =
        "usage: pmutool events [--events PATH]... [--pmu NAME] [WORD|GLOB]...\n\n"
        "Lists the usable events whose names hold every WORD and match every GLOB, in any letter\n"
        "case, as `pmutool encode` prints them. The exit status is 1 if there is "
        "none.\n\n" ENCODER_HELP;

    return encoder_main(argc, argv,
                        &(struct encoder_command){events_usage, NULL, false, list_events});
}
