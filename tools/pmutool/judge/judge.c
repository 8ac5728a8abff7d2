#include "tools/pmutool/judge/judge.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "tools/pmutool/util/commands.h"

/* From the folder of pmutool, which is build/host whether or not it is installed. */
#define SHIPPED_LISTS "../../tools/known"

static bool take_flag(struct judge *judge, enum judge_flag flag)
{
    if (flag == JUDGE_KNOWN)
        return known_read_file(&judge->known, optarg);
    if (flag == JUDGE_LISTS) {
        judge->lists_folder = optarg;
    } else if (flag == JUDGE_BASELINE) {
        judge->baseline_source.path = optarg;
    } else if (strchr(optarg, '=')) {
        LIST_APPEND(&judge->known.facts, optarg);
    } else {
        complain("--fact takes KEY=VALUE, not '%s'", optarg);
        return false;
    }
    return true;
}

int judge_next_flag(struct judge *judge, int argc, char **argv, const struct option *flags,
                    const char *usage)
{
    int flag;

    opterr = 0;
    while ((flag = getopt_long(argc, argv, ":h", flags, NULL)) >= JUDGE_KNOWN &&
           flag < JUDGE_FLAGS_END) {
        if (!take_flag(judge, (enum judge_flag)flag))
            exit(STATUS_USAGE);
    }
    if (flag == 'h') {
        fputs(usage, stdout);
        exit(STATUS_PASS);
    }
    if (flag == ':')
        exit((int)complain("%s needs a value; see pmutool %s --help", argv[optind - 1], argv[0]));
    if (flag == '?')
        exit((int)complain("unknown flag '%s'; see pmutool %s --help", argv[optind - 1], argv[0]));
    return flag;
}

static bool read_shipped_lists(struct known_lists *lists)
{
    char *program = realpath("/proc/self/exe", NULL);

    if (!program)
        return true;
    char *folder = format_text("%s/" SHIPPED_LISTS, dirname(program));
    bool good = known_read_folder(lists, folder);

    free(folder);
    free(program);
    return good;
}

static void judge_old_case(void *context, struct log_boot *boot, struct log_case *result)
{
    struct judge *judge = context;

    known_judge(&judge->known, boot, result);
    texts_free(&result->details.tables);
}

bool judge_prepare(struct judge *judge)
{
    if (judge->lists_folder ? !known_read_folder(&judge->known, judge->lists_folder)
                            : !read_shipped_lists(&judge->known))
        return false;
    if (!judge->baseline_source.path)
        return true;
    judge->baseline.reader = log_reader_open(&judge->baseline_source, 1);
    if (judge->baseline.reader)
        judge->baseline.reader->hooks = (struct log_hooks){judge, .result = judge_old_case};
    return judge->baseline.reader;
}

static void judge_case(void *context, struct log_boot *boot, struct log_case *result)
{
    struct judge *judge = context;

    known_judge(&judge->known, boot, result);
    if (judge->baseline.reader)
        baseline_compare_case(&judge->baseline, boot, result);
}

static void judge_boot(void *context, struct log_boot *boot)
{
    struct judge *judge = context;

    if (judge->baseline.reader)
        baseline_compare_boot(&judge->baseline, boot);
}

void judge_attach(struct judge *judge, struct log_reader *reader)
{
    reader->hooks = (struct log_hooks){judge, .result = judge_case, .boot = judge_boot};
}

void judge_free(struct judge *judge)
{
    baseline_free(&judge->baseline);
    known_free(&judge->known);
}

static void print_entries(const struct known_section *section)
{
    for (size_t i = 0; i < section->entries.count; i++) {
        const struct known_entry *entry = &section->entries.items[i];

        printf("%s%s%s  %s\n", entry->cases, entry->rules ? ":" : "",
               entry->rules ? entry->rules : "", entry->reason);
    }
}

int known_main(int argc, char **argv)
{
    static const struct option flags[] = {KNOWN_FLAGS, {.name = "help", .val = 'h'}, {0}};
    static const char usage[] =
        "usage: pmutool known [FLAG...]\n\n"
        "Prints the known failures whose conditions the facts meet.\n\n" KNOWN_HELP;
    struct judge judge = {0};

    judge_next_flag(&judge, argc, argv, flags, usage);
    bool good = optind == argc && judge_prepare(&judge);

    if (optind < argc)
        complain("known takes only flags; see pmutool known --help");
    for (size_t i = 0; good && i < judge.known.sections.count; i++) {
        if (known_section_applies(&judge.known, &judge.known.sections.items[i], NULL))
            print_entries(&judge.known.sections.items[i]);
    }
    judge_free(&judge);
    return good ? STATUS_PASS : STATUS_USAGE;
}
