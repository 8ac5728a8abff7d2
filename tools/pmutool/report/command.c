/* `pmutool report` and `pmutool diff`. */
#include <stdlib.h>
#include <string.h>

#include "tools/pmutool/judge/judge.h"
#include "tools/pmutool/report/report.h"
#include "tools/pmutool/util/commands.h"

static const char report_usage[] =
    "usage: pmutool report [--json|--junit|--html] [FLAG...] LOG...\n\n"
    "Judges serial captures. Every format and the exit status give the same verdict.\n\n" JUDGE_HELP
    "  --problem TEXT     why the capture stopped, or what else broke; makes it an error\n"
    "  --name TEXT        what to call the log, in place of its path\n"
    "  --baseline-name TEXT  likewise for the baseline\n";

static const char diff_usage[] =
    "usage: pmutool diff [FLAG...] OLD NEW\n\n"
    "Lists new failures, fixes, lost cases and capabilities, and figures that moved beyond noise.\n"
    "Regressions are marked with '!', and make the exit status 1.\n\n" KNOWN_HELP
    "  --every-case       count a case that run= or skip= left out of NEW as vanished\n";

static bool is_standard_input(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

/* Returns NULL after a message. */
static struct log_reader *open_judged(struct judge *judge, const struct log_source *sources,
                                      size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (is_standard_input(sources[i].path) && is_standard_input(judge->baseline_source.path)) {
            complain("only one of the logs can be standard input");
            return NULL;
        }
    }
    struct log_reader *reader = judge_prepare(judge) ? log_reader_open(sources, count) : NULL;

    if (reader)
        judge_attach(judge, reader);
    return reader;
}

int report_main(int argc, char **argv)
{
    enum {
        JSON,
        JUNIT,
        HTML
    };
    static report_writer *const writers[] = {report_json, report_junit, report_html};
    static const struct option flags[] = {
        {.name = "json", .val = JSON},
        {.name = "junit", .val = JUNIT},
        {.name = "html", .val = HTML},
        VALUE_FLAG("problem", 'p'),
        VALUE_FLAG("name", 'n'),
        VALUE_FLAG("baseline-name", 'b'),
        {.name = "help", .val = 'h'},
        JUDGE_FLAGS,
        {0},
    };
    LIST_OF(struct log_source) sources = {0};
    report_writer *writer = report_text;
    enum status status = STATUS_USAGE;
    struct judge judge = {0};
    char *problem = NULL, *name = NULL;
    int flag;

    while ((flag = judge_next_flag(&judge, argc, argv, flags, report_usage)) != -1) {
        if (flag == 'p')
            make_printable(problem = optarg);
        else if (flag == 'n')
            name = optarg;
        else if (flag == 'b')
            judge.baseline_source.name = optarg;
        else if (writer == report_text || writer == writers[flag])
            writer = writers[flag];
        else
            exit((int)complain("choose one of --json, --junit and --html"));
    }
    if (optind == argc)
        exit((int)complain("report needs a log; see pmutool report --help"));
    for (int i = optind; i < argc; i++)
        LIST_APPEND(&sources, (struct log_source){.path = argv[i], .name = name});

    struct log_reader *reader = open_judged(&judge, sources.items, sources.count);

    if (reader) {
        reader->problem = problem;
        writer(reader, stdout);
        status = reader->status;
        log_reader_close(reader);
    }
    judge_free(&judge);
    free(sources.items);
    return (int)status;
}

int diff_main(int argc, char **argv)
{
    static const struct option flags[] = {
        {.name = "every-case", .val = 'e'},
        {.name = "help", .val = 'h'},
        KNOWN_FLAGS,
        {0},
    };
    enum status status = STATUS_USAGE;
    struct judge judge = {0};

    while (judge_next_flag(&judge, argc, argv, flags, diff_usage) != -1)
        judge.baseline.every_case = true;
    if (argc - optind != 2)
        exit((int)complain("diff takes two logs, OLD and NEW"));
    judge.baseline_source.path = argv[optind];

    struct log_source source = {.path = argv[optind + 1]};
    struct log_reader *reader = open_judged(&judge, &source, 1);

    if (reader) {
        status = report_diff(judge.baseline.reader, reader, stdout);
        log_reader_close(reader);
    }
    judge_free(&judge);
    return (int)status;
}
