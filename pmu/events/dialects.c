/*
 * Intel's perfmon files, Linux's pmu-events and Arm's data files. Each is a list of flat records,
 * so one reader serves all three. A bad field refuses its event and leaves the others usable.
 */
#include "pmu/events/catalog.h"
#include "pmu/events/cpu_id.h"
#include "pmu/events/json.h"

enum field {
    FIELD_NAME,
    FIELD_ALIAS,
    FIELD_REFERENCE,
    FIELD_METRIC,
    FIELD_UNIT,
    FIELD_CODE,
    FIELD_UMASK,
    FIELD_UMASK2,
    FIELD_CMASK,
    FIELD_EDGE,
    FIELD_ANY_THREAD,
    FIELD_INVERT,
    FIELD_EQUAL,
    FIELD_MSR_INDEX,
    FIELD_MSR_VALUE,
    FIELD_COUNTER,
    FIELD_COUNTER_HT_OFF,
    FIELD_PEBS_COUNTERS,
    FIELD_PEBS,
    FIELD_TAKEN_ALONE,
    FIELD_SAMPLE_AFTER,
    FIELD_PERF_ONLY,
    FIELDS
};

#define KEY(name, field, vendors)                                                                  \
    {                                                                                              \
        name, sizeof(name) - 1, field, vendors                                                     \
    }
#define INTEL VENDOR_BIT(EVENTS_INTEL)
#define ARM VENDOR_BIT(EVENTS_ARM)
#define RISCV VENDOR_BIT(EVENTS_RISCV)

/* `vendors` are those whose files have the key. */
static const struct key {
    const char *name;
    size_t length;
    enum field field;
    uint32_t vendors;
} keys[] = {
    KEY("EventName", FIELD_NAME, ALL_VENDORS),
    KEY("name", FIELD_NAME, ALL_VENDORS),
    KEY("trm_name", FIELD_ALIAS, ALL_VENDORS),
    KEY("ArchStdEvent", FIELD_REFERENCE, ARM | RISCV),
    KEY("MetricName", FIELD_METRIC, ALL_VENDORS),
    KEY("Unit", FIELD_UNIT, ALL_VENDORS),
    KEY("EventCode", FIELD_CODE, ALL_VENDORS),
    KEY("ConfigCode", FIELD_CODE, ALL_VENDORS),
    KEY("code", FIELD_CODE, ARM),
    KEY("UMask", FIELD_UMASK, X86_VENDORS),
    KEY("UMaskExt", FIELD_UMASK2, INTEL),
    KEY("UMask2", FIELD_UMASK2, INTEL),
    KEY("CounterMask", FIELD_CMASK, X86_VENDORS),
    KEY("EdgeDetect", FIELD_EDGE, X86_VENDORS),
    KEY("AnyThread", FIELD_ANY_THREAD, INTEL),
    KEY("Invert", FIELD_INVERT, X86_VENDORS),
    KEY("Equal", FIELD_EQUAL, INTEL),
    KEY("MSRIndex", FIELD_MSR_INDEX, INTEL),
    KEY("MSRValue", FIELD_MSR_VALUE, INTEL),
    KEY("Counter", FIELD_COUNTER, ALL_VENDORS),
    KEY("CounterHTOff", FIELD_COUNTER_HT_OFF, INTEL),
    KEY("PEBScounters", FIELD_PEBS_COUNTERS, INTEL),
    KEY("PEBS", FIELD_PEBS, INTEL),
    KEY("TakenAlone", FIELD_TAKEN_ALONE, ALL_VENDORS),
    KEY("SampleAfterValue", FIELD_SAMPLE_AFTER, INTEL),
    KEY("LegacyConfigCode", FIELD_PERF_ONLY, ALL_VENDORS),
    KEY("LegacyCacheCode", FIELD_PERF_ONLY, ALL_VENDORS),
};

struct reader {
    struct events_catalog *catalog;
    struct events_scope *scope;
    const char *file;
    struct json json;
    uint32_t count;
    char unescaped[EVENTS_NAME_SIZE];

    /* The record being read. A field's key is NULL when it is absent. */
    const struct key *keys[FIELDS];
    struct span values[FIELDS];
    struct definition event;
};

static struct span unescape(struct reader *reader, struct span string)
{
    return span_trim(json_unescape(string, reader->unescaped, sizeof(reader->unescaped)));
}

static struct span text_of(struct reader *reader, enum field field)
{
    return reader->keys[field] ? unescape(reader, reader->values[field]) : span_of("");
}

static void refuse_field(struct reader *reader, enum field field, const char *problem)
{
    struct events_message reason;

    if (reader->event.refusal)
        return;
    events_fail(&reason, "its %s \"%.*s\" %s", reader->keys[field]->name,
                SPAN_ARGUMENTS(reader->values[field]), problem);
    reader->event.refusal = catalog_copy(reader->catalog, span_of(reason.text));
}

static uint64_t read_number(struct reader *reader, enum field field)
{
    struct span text = text_of(reader, field);
    uint64_t value = span_is(text, "true");

    if (text.length && !value && !span_is(text, "false") && !span_number(text, 10, &value))
        refuse_field(reader, field, "is not a number");
    return value;
}

static struct number_list read_list(struct reader *reader, enum field field)
{
    struct number_list list = {0};
    struct span rest = text_of(reader, field);

    while (rest.length) {
        if (list.count == EVENTS_MOST_WAYS ||
            !span_number(span_trim(span_split(&rest, ',')), 10, &list.values[list.count++])) {
            refuse_field(reader, field, "is not a number, or a list of up to four");
            break;
        }
    }
    return list;
}

/* A list of programmable counters, or "Fixed counter N". Some files write that as 32 + N. */
static uint64_t read_counters(struct reader *reader, enum field field, int32_t *fixed_counter)
{
    const uint32_t first_fixed = 32;
    struct span rest = text_of(reader, field);
    bool is_fixed = span_starts_with(rest, "Fixed counter");
    uint64_t counters = 0;

    if (is_fixed)
        rest = span_from(rest, sizeof("Fixed counter") - 1);
    while (rest.length) {
        uint64_t counter;

        if (!span_number(span_trim(span_split(&rest, ',')), 10, &counter) ||
            counter >= (is_fixed ? first_fixed : 64)) {
            refuse_field(reader, field, "is not a list of counters");
            break;
        }
        if (is_fixed || counter >= first_fixed)
            *fixed_counter = (int32_t)(counter % first_fixed);
        else
            counters |= UINT64_C(1) << counter;
    }
    return counters;
}

static void read_encoding(struct reader *reader)
{
    struct definition *event = &reader->event;
    int32_t repeated_fixed_counter;

    event->codes = read_list(reader, FIELD_CODE);
    event->umasks = read_list(reader, FIELD_UMASK);
    event->msrs = read_list(reader, FIELD_MSR_INDEX);
    event->umask2 = read_number(reader, FIELD_UMASK2);
    event->cmask = read_number(reader, FIELD_CMASK);
    event->edge = read_number(reader, FIELD_EDGE);
    event->any_thread = read_number(reader, FIELD_ANY_THREAD);
    event->invert = read_number(reader, FIELD_INVERT);
    event->equal = read_number(reader, FIELD_EQUAL);
    event->msr_value = read_number(reader, FIELD_MSR_VALUE);
    event->taken_alone = read_number(reader, FIELD_TAKEN_ALONE);
    event->pebs = read_number(reader, FIELD_PEBS);
    event->says_pebs = reader->keys[FIELD_PEBS] != NULL;
    event->counters = read_counters(reader, FIELD_COUNTER, &event->fixed_counter);
    event->counters_without_smt =
        read_counters(reader, FIELD_COUNTER_HT_OFF, &repeated_fixed_counter);
    if (reader->keys[FIELD_PEBS_COUNTERS] && !span_is(text_of(reader, FIELD_PEBS_COUNTERS), "na"))
        event->pebs_counters = read_counters(reader, FIELD_PEBS_COUNTERS, &repeated_fixed_counter);

    /* Linux leaves out a zero EventCode, but only beside other fields. Code 0 is a real event. */
    if (!event->codes.count && !event->umasks.count && !reader->keys[FIELD_SAMPLE_AFTER] &&
        event->fixed_counter == EVENTS_NOT_FIXED && !event->refusal) {
        if (reader->keys[FIELD_REFERENCE])
            event->reference = catalog_copy(reader->catalog, text_of(reader, FIELD_REFERENCE));
        else
            event->refusal = "the file gives no code for it";
    }
}

/* Names end up in logs and reports, where they must stay one word. */
static void add_under_name(struct reader *reader, struct span name)
{
    char *copy;
    bool is_plain = name.length < EVENTS_NAME_SIZE;

    if (!is_plain)
        name.length = EVENTS_NAME_SIZE - 1;
    copy = catalog_copy(reader->catalog, name);
    for (size_t i = 0; copy && i < name.length; i++) {
        if ((uint8_t)copy[i] <= ' ' || (uint8_t)copy[i] > '~') {
            copy[i] = '?';
            is_plain = false;
        }
    }
    if (!is_plain)
        reader->event.refusal = "its name is not one word of at most 255 ASCII characters";
    reader->event.name = copy;
    catalog_add(reader->catalog, &reader->event);
    reader->count++;
}

static void learn_about_scope(struct reader *reader)
{
    const struct definition *event = &reader->event;
    struct events_scope *scope = reader->scope;
    struct span name = text_of(reader, FIELD_NAME);

    for (enum field field = 0; field < FIELDS; field++)
        if (reader->keys[field] && (scope->vendors & reader->keys[field]->vendors))
            scope->vendors &= reader->keys[field]->vendors;
    if (name.length && name.start[0] >= 'a')
        scope->vendor_hints |= VENDOR_BIT(EVENTS_AMD);
    if (event->codes.values[0] > UINT16_MAX)
        scope->vendor_hints |= RISCV;
    if (span_is(name, "INST_RETIRED.ANY") && event->fixed_counter == 1)
        scope->fixed_counters_from_one = true;
    scope->event_roles |= 1U << event->role;
    scope->has_references |= event->reference != NULL;
}

static void add_event(struct reader *reader)
{
    struct definition *event = &reader->event;
    struct span unit = text_of(reader, FIELD_UNIT);
    struct events_message raw_name;

    event->role = events_role_of(unit);
    if (unit.length && event->role == ROLE_ANY && !span_is(unit, "cpu") && !span_is(unit, "core") &&
        !span_is(unit, "default_core"))
        event->unit = catalog_copy(reader->catalog, unit);
    read_encoding(reader);
    /* Their files have the same keys as RISC-V's, so only the names tell them apart. */
    if (span_starts_with(text_of(reader, FIELD_NAME), "PM_"))
        event->refusal = "it is an event of IBM's POWER, which pmutest does not support";
    if (!event->unit)
        learn_about_scope(reader);

    if (reader->keys[FIELD_NAME]) {
        add_under_name(reader, text_of(reader, FIELD_NAME));
    } else if (reader->keys[FIELD_REFERENCE]) {
        add_under_name(reader, text_of(reader, FIELD_REFERENCE));
    } else if (!reader->keys[FIELD_ALIAS] && reader->keys[FIELD_CODE]->vendors == ARM) {
        /* Arm documents some events by their number alone. */
        events_fail(&raw_name, "r%llx", (unsigned long long)event->codes.values[0]);
        add_under_name(reader, span_of(raw_name.text));
    }
    if (reader->keys[FIELD_ALIAS] &&
        !(event->name && span_is(text_of(reader, FIELD_ALIAS), event->name)))
        add_under_name(reader, text_of(reader, FIELD_ALIAS));
}

static void read_member(struct reader *reader, struct span name)
{
    char first = json_peek(&reader->json);
    size_t start = reader->json.at;
    struct span value = json_value(&reader->json);

    /* An array or object is kept as text, so that a field that should be a number is refused. */
    if (first == '[' || first == '{')
        value = (struct span){reader->json.text.start + start, 1};
    name = unescape(reader, name);
    for (size_t i = 0; i < ARRAY_SIZE(keys) && value.length; i++) {
        const struct key *key = &keys[i];

        if (key->length != name.length || !span_is(name, key->name))
            continue;
        /* In Intel's and Linux's records, "name" and "code" are just unknown keys. */
        if (!reader->keys[key->field] || key < reader->keys[key->field]) {
            reader->keys[key->field] = key;
            reader->values[key->field] = value;
        }
        break;
    }
}

static void read_record(struct reader *reader)
{
    struct span key;

    for (enum field field = 0; field < FIELDS; field++)
        reader->keys[field] = NULL;
    reader->event = (struct definition){.file = reader->file,
                                        .line = reader->json.line,
                                        .scope = reader->scope,
                                        .fixed_counter = EVENTS_NOT_FIXED};
    for (json_enter(&reader->json); json_next_member(&reader->json, &key);)
        read_member(reader, key);
    if (reader->json.problem || reader->keys[FIELD_PERF_ONLY])
        return;

    if (reader->keys[FIELD_METRIC] && !reader->keys[FIELD_CODE]) {
        reader->event.is_metric = true;
        reader->event.refusal = "it is a metric, computed from several events";
        add_under_name(reader, text_of(reader, FIELD_METRIC));
    } else if (reader->keys[FIELD_NAME] || reader->keys[FIELD_REFERENCE] ||
               reader->keys[FIELD_CODE]) {
        add_event(reader);
    }
}

static void read_records(struct reader *reader)
{
    json_enter(&reader->json);
    while (!reader->catalog->out_of_memory && json_next_element(&reader->json)) {
        if (json_peek(&reader->json) == '{')
            read_record(reader);
        else
            json_value(&reader->json);
    }
}

static void read_document(struct reader *reader)
{
    struct events_scope *scope = reader->scope;
    struct span key;
    uint64_t cpuid = 0;

    json_enter(&reader->json);
    while (!reader->catalog->out_of_memory && json_next_member(&reader->json, &key)) {
        key = unescape(reader, key);
        if (span_is(key, "events") && json_peek(&reader->json) == '[') {
            read_records(reader);
            continue;
        }

        struct span value = json_value(&reader->json);

        if (span_is(key, "Header"))
            scope->vendor_hints |= INTEL;
        else if (span_is(key, "cpu") && value.length)
            scope->cpu_name = catalog_copy(reader->catalog, value);
        else if (span_is(key, "cpuid") && !span_number(value, 16, &cpuid))
            cpuid = 0;
    }
    if (cpuid && scope->vendors == ARM)
        catalog_add_rule(reader->catalog, scope, (struct cpu_rule){.midr = midr_of_cpuid(cpuid)});
}

bool catalog_read_json(struct events_catalog *catalog, struct events_scope *scope, const char *path,
                       struct span text, uint32_t *count, struct events_message *error)
{
    struct reader reader = {.catalog = catalog,
                            .scope = scope,
                            .file = catalog_copy(catalog, span_of(path)),
                            .json = json_open(text)};

    if (json_peek(&reader.json) == '[')
        read_records(&reader);
    else if (json_peek(&reader.json) == '{')
        read_document(&reader);
    else
        json_value(&reader.json);
    if (catalog->out_of_memory)
        return events_fail(error, "%s: out of memory", path);
    json_expect_end(&reader.json);
    if (reader.json.problem)
        return events_fail(error, "%s:%u:%u: broken JSON: %s", path, reader.json.line,
                           json_column(&reader.json), reader.json.problem);
    *count += reader.count;
    return true;
}
