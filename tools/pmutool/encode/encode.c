/* `pmutool encode`: prints the selector of each event on each PMU that has it. */
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/pmutool/encode/encode_target.h"
#include "tools/pmutool/encode/event_host.h"
#include "tools/pmutool/util/commands.h"
#include "tools/pmutool/util/status.h"

static const char usage[] =
    "usage: pmutool encode [--events PATH]... [--pmu NAME] SPEC...\n"
    "       pmutool encode --events PATH... [--pmu NAME] --all\n"
    "\n"
    "Prints a line per match: SPEC PMU config=0xHEX, then further key=value words.\n"
    "\n"
    "  SPEC           an event in perf's syntax: cycles:u, r01c4, BR_INST_RETIRED.NEAR_TAKEN,\n"
    "                 cpu/event=0xc4,umask=0x20/, or a group in braces\n"
    "  --events PATH  a JSON file or folder of Intel's, Linux's or Arm's; may be repeated\n"
    "  --pmu NAME     a vendor (intel, amd, arm, apple, riscv), a PMU (cpu_atom), a profile\n"
    "                 (intel-skylake) or a CPU (GenuineIntel-6-5E, 0x410fd0c0); by default,\n"
    "                 whatever the files describe\n"
    "  --all          every event in the files; those refused go to standard error\n";

struct arguments {
    const char **paths;
    size_t path_count;
    struct encode_target target;
    bool all, help;
};

struct encoder {
    struct events_catalog *catalog;
    struct events_pmu pmus[ENCODE_MOST_PMUS];
    size_t pmu_count;
};

/* Blanks and control characters become %XX, so that a line always splits into its words. */
static void print_word(const char *text)
{
    for (; *text; text++) {
        if ((uint8_t)*text <= ' ' || *text == '\x7f')
            printf("%%%02X", (uint8_t)*text);
        else
            putchar(*text);
    }
}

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
    print_word(match->spec);
    putchar(' ');
    print_word(match->pmu->name);
    printf(" config=0x%" PRIx64, match->ways[0].config);
    print_extra_msr(match);
    print_counters(match);
    print_modifiers(match);
    if (match->pmu->vendor == EVENTS_RISCV)
        printf(" sbi=%s", match->firmware ? "firmware" : match->generic ? "hardware" : "raw");
    printf(" vendor=%s source=", events_vendor_name(match->pmu->vendor));
    print_word(match->file ? match->file : match->generic ? "generic" : "raw");
    putchar('\n');
}

static void print_warning(void *context, const char *text)
{
    (void)context;
    complain("warning: %s", text);
}

static bool encode_spec(const struct encoder *encoder, const char *spec)
{
    static const struct events_listener printer = {print_match, print_warning, NULL};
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

static bool parse_arguments(int argc, char **argv, struct arguments *arguments)
{
    static const struct option options[] = {
        {"events", required_argument, NULL, 'e'},
        {"pmu", required_argument, NULL, 'p'},
        {"all", no_argument, NULL, 'a'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *pmu = NULL;
    int option;

    optind = 0;
    while ((option = getopt_long(argc, argv, ":h", options, NULL)) != -1) {
        if (option == '?' || option == ':') {
            complain(option == ':' ? "%s needs a value" : "unknown flag '%s'", argv[optind - 1]);
            return false;
        }
        if (option == 'e')
            arguments->paths[arguments->path_count++] = optarg;
        pmu = option == 'p' ? optarg : pmu;
        arguments->all |= option == 'a';
        arguments->help |= option == 'h';
    }
    if (!encode_target_parse(&arguments->target, pmu))
        complain("unknown --pmu '%s'", pmu);
    else if (arguments->all && !arguments->path_count)
        complain("--all needs --events");
    else if (!arguments->all && !arguments->help && optind == argc)
        complain("no event is given");
    else
        return true;
    return false;
}

static bool load(struct encoder *encoder, struct event_host *host,
                 const struct arguments *arguments)
{
    struct events_memory memory = event_host_memory(host);
    struct events_files files = event_host_files(host);
    struct events_message error = {"out of memory"};
    bool is_loaded;

    encoder->catalog = events_create(&memory);
    is_loaded = encoder->catalog != NULL;
    for (size_t i = 0; i < arguments->path_count && is_loaded; i++)
        is_loaded = events_load_path(encoder->catalog, &files, &arguments->target.machine,
                                     arguments->paths[i], &error);
    if (!is_loaded) {
        complain("%s", error.text);
        return false;
    }
    if (events_load_note(encoder->catalog))
        print_warning(NULL, events_load_note(encoder->catalog));
    encoder->pmu_count = encode_target_pmus(&arguments->target, encoder->catalog, encoder->pmus);
    return true;
}

static bool encode(const struct arguments *arguments, char **specs)
{
    struct event_host host = {0};
    struct encoder encoder;
    bool is_loaded = load(&encoder, &host, arguments);
    bool succeeded = is_loaded;

    if (is_loaded && arguments->all)
        events_each_name(encoder.catalog, encode_listed_name, &encoder);
    for (; is_loaded && *specs; specs++)
        succeeded &= encode_spec(&encoder, *specs);
    event_host_release(&host);
    return succeeded;
}

int encode_main(int argc, char **argv)
{
    struct arguments arguments = {.paths = calloc((size_t)argc, sizeof(const char *))};
    bool succeeded = arguments.paths && parse_arguments(argc, argv, &arguments);

    if (!succeeded || arguments.help)
        (void)fputs(usage, succeeded ? stdout : stderr);
    else
        succeeded = encode(&arguments, argv + optind);
    free(arguments.paths);
    return succeeded ? STATUS_PASS : STATUS_USAGE;
}
