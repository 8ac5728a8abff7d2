/* pmutool: reports on pmutest's logs, compares them, and encodes events. */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "tools/pmutool/encode/encode.h"
#include "tools/pmutool/report/diff.h"
#include "tools/pmutool/report/report.h"

static const char usage[] =
    "usage: pmutool report [--json|--junit|--html] LOG...\n"
    "       pmutool diff OLD NEW\n"
    "       pmutool encode [--events PATH]... [--pmu NAME] SPEC...\n"
    "       pmutool --help | --version\n"
    "\n"
    "report  Sum up serial captures: for a terminal, or as JSON, JUnit XML or one HTML page.\n"
    "diff    List new failures, fixes, cases that vanished or became skips, and changes of\n"
    "        skid beyond sampling noise. Regressions are marked with '!'.\n"
    "encode  Print the selector of each event; see `pmutool encode --help`.\n"
    "\n"
    "A LOG of '-' is standard input. Results go to standard output.\n"
    "Exit status, the first that applies: 2 wrong usage; 3 crash, ERROR or cut-off log;\n"
    "1 a case failed (diff: a regression); 4 no PMU, or every case skipped; 0 otherwise.\n";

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

static enum status report_main(int argc, char **argv)
{
    report_writer *writer = parse_flags(argc, argv);
    LIST_OF(struct log_source) sources = {0};
    enum status status = STATUS_USAGE;

    if (optind == argc)
        return complain("report needs a log; see pmutool --help");
    for (int i = optind; i < argc; i++)
        LIST_APPEND(&sources, (struct log_source){.path = argv[i]});

    struct log_reader *reader = log_reader_open(sources.items, sources.count);

    if (reader) {
        (writer ? writer : report_text)(reader, stdout);
        status = reader->status;
        log_reader_close(reader);
    }
    free(sources.items);
    return status;
}

static enum status diff_main(int argc, char **argv)
{
    if (parse_flags(argc, argv) || argc - optind != 2)
        return complain("diff takes two logs, OLD and NEW, and no flag");

    struct log_source old_source = {.path = argv[optind]}, new_source = {.path = argv[optind + 1]};

    if (strcmp(old_source.path, "-") == 0 && strcmp(new_source.path, "-") == 0)
        return complain("only one of the logs can be standard input");

    struct log_reader *old_log = log_reader_open(&old_source, 1);
    struct log_reader *new_log = log_reader_open(&new_source, 1);
    enum status status = old_log && new_log ? diff_logs(old_log, new_log, stdout) : STATUS_USAGE;

    if (old_log)
        log_reader_close(old_log);
    if (new_log)
        log_reader_close(new_log);
    return status;
}

static enum status run_command(int argc, char **argv)
{
    if (strcmp(argv[0], "report") == 0)
        return report_main(argc, argv);
    if (strcmp(argv[0], "diff") == 0)
        return diff_main(argc, argv);
    if (strcmp(argv[0], "encode") == 0)
        return (enum status)encode_main(argc, argv);
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0)
        fputs(usage, stdout);
    else if (strcmp(argv[0], "--version") == 0)
        puts("pmutool " PMUTEST_VERSION);
    else
        return complain("unknown command '%s'; choose report, diff or encode", argv[0]);
    return STATUS_PASS;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs(usage, stderr);
        return STATUS_USAGE;
    }
    enum status status = run_command(argc - 1, argv + 1);

    if (fflush(stdout) != 0 || ferror(stdout))
        status = complain("cannot write the output: %s", strerror(errno));
    return (int)status;
}
