/* JSON, written a case at a time. docs/reports.md describes it. */
#include <errno.h>
#include <jansson.h>
#include <stdlib.h>

#include "tools/pmutool/report/report.h"

#define JSON_FORMAT 1
#define DUMP_FLAGS JSON_REAL_PRECISION(15)

static json_t *number_from(const char *text)
{
    char *end;

    errno = 0;
    json_int_t integer = strtoll(text, &end, 10);

    return *end || errno ? json_real(strtod(text, NULL)) : json_integer(integer);
}

static json_t *texts_json(const text_list *texts)
{
    json_t *array = json_array();

    for (size_t i = 0; i < texts->count; i++)
        json_array_append_new(array, json_string(texts->items[i]));
    return array;
}

static json_t *histogram_json(const struct log_histogram *histogram)
{
    json_t *bins = json_array();

    for (size_t i = 0; i < histogram->bins.count; i++) {
        const struct distribution_bin *bin = &histogram->bins.items[i];

        json_array_append_new(bins,
                              json_pack("{sI sI sI}", "low", (json_int_t)bin->low, "high",
                                        (json_int_t)bin->high, "count", (json_int_t)bin->count));
    }
    return json_pack("{ss so}", "name", histogram->name, "bins", bins);
}

static json_t *with_details(json_t *object, const struct details *details)
{
    json_t *measures = json_array(), *histograms = json_array();

    for (size_t i = 0; i < details->measures.count; i++) {
        const struct log_measure *measure = &details->measures.items[i];

        json_array_append_new(measures,
                              json_pack("{ss so ss}", "name", measure->name, "value",
                                        number_from(measure->value), "unit", measure->unit));
    }
    for (size_t i = 0; i < details->histograms.count; i++)
        json_array_append_new(histograms, histogram_json(&details->histograms.items[i]));
    json_object_set_new(object, "messages", texts_json(&details->messages));
    json_object_set_new(object, "notes", texts_json(&details->notes));
    json_object_set_new(object, "tables", texts_json(&details->tables));
    json_object_set_new(object, "measures", measures);
    json_object_set_new(object, "histograms", histograms);
    json_object_set_new(object, "omitted_lines", json_integer((json_int_t)details->omitted_lines));
    return object;
}

static json_t *facts_json(const struct log_fact *facts, size_t count, const char *key,
                          const char *text)
{
    json_t *array = json_array();

    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_pack("{ss ss}", key, facts[i].key, text, facts[i].text));
    return array;
}

static json_t *rules_json(const struct details *details)
{
    json_t *array = json_array();

    for (size_t i = 0; i < details->rules.count; i++) {
        const struct log_rule *rule = &details->rules.items[i];

        json_array_append_new(array, json_pack("{ss ss so so sb ss?}", "rule", rule->id, "promise",
                                               rule->promise, "sources", texts_json(&rule->sources),
                                               "messages", texts_json(&rule->messages), "known",
                                               rule->known, "known_reason", rule->known_reason));
    }
    return array;
}

static json_t *changes_json(const struct log_boot *boot)
{
    json_t *array = json_array();

    for (size_t i = 0; i < boot->changes.count; i++) {
        const struct log_change *change = &boot->changes.items[i];

        json_array_append_new(array,
                              json_pack("{ss ss ss sb}", "kind", change->kind, "name", change->name,
                                        "text", change->text, "regression", change->regression));
    }
    return json_pack("{ss sI sI so}", "log", boot->baseline, "boot",
                     (json_int_t)boot->baseline_boot, "regressions", (json_int_t)boot->regressions,
                     "changes", array);
}

static json_t *case_json(const struct log_case *result)
{
    const struct details *details = &result->details;

    return with_details(json_pack("{ss ss% ss ss so so ss?}", "name", result->name, "suite",
                                  result->name, log_case_suite_length(result), "verdict",
                                  log_verdict_name(result->verdict), "reason", result->reason,
                                  "checked", texts_json(&details->checked), "failures",
                                  rules_json(details), "rerun",
                                  details->rerun.count ? details->rerun.items[0] : NULL),
                        details);
}

static json_t *boot_json(const struct log_boot *boot)
{
    const struct details *details = &boot->details;
    json_t *totals = json_object();

    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        json_object_set_new(totals, log_verdict_name(verdict),
                            json_integer((json_int_t)boot->totals[verdict]));

    json_t *object =
        json_pack("{ss sI ss? ss? ss? sb si ss? so}", "log", boot->log, "boot",
                  (json_int_t)boot->number, "version", boot->version, "label", boot->label, "mark",
                  log_boot_caveat(boot), "modelled", log_boot_is_modelled(boot), "status",
                  (int)boot->status, "problem", boot->problem, "totals", totals);

    json_object_set_new(object, "platform",
                        facts_json(details->facts.items, details->facts.count, "key", "text"));
    json_object_set_new(
        object, "untested",
        facts_json(details->untested.items, details->untested.count, "feature", "reason"));
    json_object_set_new(object, "errors", texts_json(&details->errors));
    json_object_set_new(object, "baseline", boot->baseline ? changes_json(boot) : json_null());
    return with_details(object, details);
}

static void dump(json_t *value, size_t flags, FILE *out)
{
    char *text = must_exist(json_dumps(value, DUMP_FLAGS | flags));

    fputs(text, out);
    free(text);
    json_decref(value);
}

void report_json(struct log_reader *reader, FILE *out)
{
    bool boot_open = false;
    enum log_event event;

    fprintf(out, "{\"format\": %d, \"boots\": [", JSON_FORMAT);
    while ((event = log_reader_next(reader)) != LOG_DONE) {
        if (!boot_open)
            fprintf(out, "%s\n {\"cases\": [", reader->boots > 1 ? "," : "");
        if (event == LOG_CASE) {
            fputs(boot_open ? ",\n  " : "\n  ", out);
            dump(case_json(&reader->result), 0, out);
        } else {
            fputs("\n ], ", out);
            dump(boot_json(&reader->boot), JSON_EMBED, out);
            fputc('}', out);
        }
        boot_open = event == LOG_CASE;
    }
    fprintf(out, "\n], \"status\": %d}\n", (int)reader->status);
}
