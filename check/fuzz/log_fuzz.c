/* Any bytes, as a log: every report ends, the JSON is valid, and no log regresses against itself.
 */
#include <jansson.h>
#include <stdlib.h>

#include "tools/pmutool/judge/judge.h"
#include "tools/pmutool/report/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void report(report_writer *writer, const uint8_t *data, size_t size)
{
    struct log_source source = {"fuzz", .file = fmemopen((void *)data, size, "r")};
    struct log_reader *reader = log_reader_open(&source, 1);
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);

    writer(reader, out);
    fclose(out);
    if (writer == report_json)
        json_decref(must_exist(json_loadb(text, length, 0, NULL)));
    free(text);
    log_reader_close(reader);
    fclose(source.file);
}

static void compare_with_itself(const uint8_t *data, size_t size)
{
    struct log_source source = {"fuzz", .file = fmemopen((void *)data, size, "r")};
    struct judge judge = {.lists_folder = "",
                          .baseline_source = {"fuzz", .file = fmemopen((void *)data, size, "r")}};
    struct log_reader *reader = log_reader_open(&source, 1);
    FILE *out = fopen("/dev/null", "w");

    judge_prepare(&judge);
    judge_attach(&judge, reader);
    if (report_diff(judge.baseline.reader, reader, out) == STATUS_FAIL)
        abort();
    log_reader_close(reader);
    judge_free(&judge);
    fclose(source.file);
    fclose(judge.baseline_source.file);
    fclose(out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    report(report_text, data, size);
    report(report_json, data, size);
    report(report_junit, data, size);
    report(report_html, data, size);
    compare_with_itself(data, size);
    return 0;
}
