#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "tools/pmutool/report/diff.h"
#include "tools/pmutool/report/report.h"
#include "tools/pmutool/util/commands.h"

static const char usage[] = "usage: pmutool report [--json|--junit|--html] LOG...\n"
                            "       pmutool diff OLD NEW\n";

/* Leaves optind at the first log. Ends the program on --help or a wrong flag. */
static report_writer *parse_flags(int argc, char **argv)
{
    static const struct option flags[] = {
        {.name = "json"}, {.name = "junit"}, {.name = "html"}, {.name = "help", .val = 'h'}, {0},
    };
    static report_writer *const writers[] = {report_json, report_junit, report_html};
    report_writer *writer = NULL;
    int flag, index = 0;

    opterr = 0;
    while ((flag = getopt_long(argc, argv, "h", flags, &index)) != -1) {
        if (flag == 'h') {
            fputs(usage, stdout);
            exit(STATUS_PASS);
        }
        if (flag != 0)
            exit((int)complain("unknown flag '%s'; see pmutool --help", argv[optind - 1]));
        if (writer && writer != writers[index])
            exit((int)complain("choose one of --json, --junit and --html"));
        writer = writers[index];
    }
    return writer;
}

int report_main(int argc, char **argv)
{
    report_writer *writer = parse_flags(argc, argv);
    LIST_OF(struct log_source) sources = {0};
    enum status status = STATUS_USAGE;

    if (optind == argc)
        return (int)complain("report needs a log; see pmutool --help");
    for (int i = optind; i < argc; i++)
        LIST_APPEND(&sources, (struct log_source){.path = argv[i]});

    struct log_reader *reader = log_reader_open(sources.items, sources.count);

    if (reader) {
        (writer ? writer : report_text)(reader, stdout);
        status = reader->status;
        log_reader_close(reader);
    }
    free(sources.items);
    return (int)status;
}

int diff_main(int argc, char **argv)
{
    if (parse_flags(argc, argv) || argc - optind != 2)
        return (int)complain("diff takes two logs, OLD and NEW, and no flag");

    struct log_source old_source = {.path = argv[optind]}, new_source = {.path = argv[optind + 1]};

    if (strcmp(old_source.path, "-") == 0 && strcmp(new_source.path, "-") == 0)
        return (int)complain("only one of the logs can be standard input");

    struct log_reader *old_log = log_reader_open(&old_source, 1);
    struct log_reader *new_log = log_reader_open(&new_source, 1);
    enum status status = old_log && new_log ? diff_logs(old_log, new_log, stdout) : STATUS_USAGE;

    if (old_log)
        log_reader_close(old_log);
    if (new_log)
        log_reader_close(new_log);
    return (int)status;
}
