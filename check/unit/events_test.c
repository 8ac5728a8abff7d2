/* Seeded properties of the event library. check/host/encode.sh has the worked examples. */
#include <jansson.h>
#include <regex.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "lib/bits.h"
#include "lib/format.h"
#include "lib/random.h"
#include "pmu/events/cpu_id.h"
#include "tools/pmutool/encode/event_host.h"

#define ROUNDS 500

static struct event_host host;
static struct events_message error;
static uint64_t seed = 1;

static uint32_t draw(size_t limit)
{
    return (uint32_t)(random_next(&seed) % limit);
}

static struct events_catalog *fresh_catalog(void)
{
    struct events_memory memory = event_host_memory(&host);

    event_host_release(&host);
    return events_create(&memory);
}

static bool load(struct events_catalog *catalog, const char *text)
{
    return events_load_text(catalog, "test.json", text, strlen(text), &error);
}

static void keep_match(void *kept, const struct events_match *match)
{
    *(struct events_match *)kept = *match;
}

static void reject_warning(void *context, const char *text)
{
    (void)context;
    fail_msg("%s", text);
}

static struct events_match resolve_on(const struct events_catalog *catalog,
                                      const struct events_pmu *pmu, const char *spec)
{
    struct events_match match = {0};
    struct events_listener listener = {keep_match, reject_warning, &match};

    if (!events_resolve(catalog, pmu, 1, spec, &listener, &error))
        fail_msg("%s", error.text);
    return match;
}

static uint64_t config_of(const struct events_catalog *catalog, enum events_vendor vendor,
                          const char *spec)
{
    struct events_pmu pmu = events_default_pmu(vendor);

    return resolve_on(catalog, &pmu, spec).ways[0].config;
}

static struct phrase in_any_case(const char *text)
{
    struct phrase mixed = phrase("%s", text);

    for (char *at = mixed.text; *at; at++) {
        if (lower_case(*at) >= 'a' && lower_case(*at) <= 'z' && draw(2))
            *at ^= 'a' ^ 'A';
    }
    return mixed;
}

static struct phrase member(const char *key, uint32_t value)
{
    static const char *const spellings[] = {"\"%s\": \"%u\"", "\"%s\":\"0x%x\"",
                                            "\"%s\"\r\n:\t\"0X%02X\"", "\"%s\": %u"};

    return phrase(spellings[draw(ARRAY_SIZE(spellings))], in_any_case(key).text, value);
}

/* A file, the same fields as terms, and the raw number all give the manual's layout. */
static void every_spelling_gives_one_selector(void **state)
{
    (void)state;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        enum events_vendor vendor = draw(2) ? EVENTS_AMD : EVENTS_INTEL;
        uint32_t code = 1 + draw(vendor == EVENTS_AMD ? 0xfff : 0xff);
        uint32_t umask = draw(256), cmask = draw(256), edge = draw(2), invert = draw(2);
        uint64_t expected = (code & 0xff) | umask << 8 | edge << 18 | invert << 23 |
                            (uint64_t)cmask << 24 | (uint64_t)(code >> 8) << 32;
        struct phrase members[] = {
            {"\"EventName\": \"Some.Event\""}, {"\"Other\": [{\"UMask\": [1e3, null]}, true]"},
            member("EventCode", code),         member("UMask", umask),
            member("CounterMask", cmask),      member("EdgeDetect", edge),
            member("Invert", invert),
        };
        struct events_catalog *catalog = fresh_catalog();
        char text[1024];

        format(text, sizeof(text), "%s{\"Events\": [{", draw(2) ? "\xef\xbb\xbf" : "");
        for (size_t left = ARRAY_SIZE(members); left; left--) {
            size_t next = draw(left);

            format_append(text, sizeof(text), "%s%s", members[next].text, left > 1 ? "," : "}]}");
            members[next] = members[left - 1];
        }
        assert_true(load(catalog, text));
        assert_int_equal(config_of(catalog, vendor, in_any_case("some.event").text), expected);
        assert_int_equal(config_of(catalog, vendor, phrase("r%lx", expected).text), expected);
        assert_int_equal(config_of(catalog, vendor,
                                   phrase("cpu/inv=%u,event=%u,cmask=0x%x,umask=%u,edge=%u/",
                                          invert, code, cmask, umask, edge)
                                       .text),
                         expected);
    }
}

/* Where the two readers differ by design (leading zeros, raw tabs), no edit here leads. */
static void json_is_broken_exactly_when_jansson_says_so(void **state)
{
    static const char original[] =
        "[{\"EventName\": \"A\", \"EventCode\": 7, \"x\": [true, null, {\"y\": -1.5, \"z\": []}]}]";
    static const char edits[] = "{}[],:\" 7x\\-.";
    uint32_t broken = 0;

    (void)state;
    for (uint32_t round = 0; round < 10 * ROUNDS; round++) {
        char text[sizeof(original)];

        memcpy(text, original, sizeof(text));
        for (uint32_t left = 1 + draw(2); left; left--)
            text[draw(sizeof(text) - 1)] = edits[draw(sizeof(edits) - 1)];

        json_t *parsed = json_loads(text, JSON_DECODE_ANY, NULL);
        bool is_broken = !load(fresh_catalog(), text) && strstr(error.text, "broken JSON");

        if (is_broken != !parsed)
            fail_msg("%s", text);
        broken += is_broken;
        json_decref(parsed);
    }
    assert_in_range(broken, ROUNDS, 10 * ROUNDS - 100);
}

static void patterns_match_as_posix_says(void **state)
{
    static const char *const parts[] = {"5",     "E",  "[0-9]", "[^5]", "(5|AE)", "[[:xdigit:]]+",
                                        "[AE]*", "A?", ".",     "(E)?", "(|5A)",  "((A|5)E|0)"};
    uint32_t matches = 0;

    (void)state;
    for (uint32_t round = 0; round < 4 * ROUNDS; round++) {
        struct phrase pattern =
            phrase("%s%s", parts[draw(ARRAY_SIZE(parts))], parts[draw(ARRAY_SIZE(parts))]);
        char id[] = {"05AE"[draw(4)], "05AE"[draw(5)], "05AE"[draw(5)], '\0'};
        regex_t expression;

        assert_int_equal(regcomp(&expression, phrase("^%s$", pattern.text).text, REG_EXTENDED), 0);

        bool expected = regexec(&expression, id, 0, NULL, 0) == 0;

        regfree(&expression);
        if (cpu_id_matches(span_of(pattern.text), id) != expected)
            fail_msg("%s against %s", pattern.text, id);
        matches += expected;
    }
    assert_true(matches > 100);
}

static void old_files_number_fixed_counters_from_one(void **state)
{
    struct events_catalog *catalog = fresh_catalog();
    struct events_pmu pmu = events_default_pmu(EVENTS_INTEL);

    (void)state;
    assert_true(load(catalog,
                     "[{\"EventName\": \"REF\", \"Counter\": \"Fixed counter 3\"},"
                     "{\"EventName\": \"INST_RETIRED.ANY\", \"Counter\": \"Fixed counter 1\"}]"));
    assert_int_equal(resolve_on(catalog, &pmu, "REF").fixed_counter, 2);
    assert_int_equal(resolve_on(catalog, &pmu, "INST_RETIRED.ANY").fixed_counter, 0);
}

static void more_counters_without_smt(void **state)
{
    struct events_catalog *catalog = fresh_catalog();
    struct events_pmu pmu = events_default_pmu(EVENTS_INTEL);

    (void)state;
    assert_true(load(catalog, "[{\"EventName\": \"A\", \"EventCode\": \"1\", \"Counter\": \"0,3\","
                              "\"CounterHTOff\": \"0,3,7\"}]"));
    pmu.general_counters = 4;
    assert_int_equal(resolve_on(catalog, &pmu, "A").counters, 0x09);
    pmu.general_counters = 8;
    assert_int_equal(resolve_on(catalog, &pmu, "A").counters, 0x89);
}

static void *allocate_once(void *remaining, size_t size)
{
    struct events_memory memory = event_host_memory(&host);

    return (*(int *)remaining)-- > 0 ? memory.allocate(memory.context, size) : NULL;
}

static void lack_of_memory_is_an_error(void **state)
{
    int remaining = 1;
    struct events_catalog *catalog =
        events_create(&(struct events_memory){allocate_once, &remaining});

    (void)state;
    assert_false(load(catalog, "[{\"EventName\": \"A\", \"EventCode\": \"1\"}]"));
    assert_string_equal(error.text, "test.json: out of memory");
    assert_int_equal(config_of(catalog, EVENTS_ARM, "cycles"), 0x11);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_one_selector),
        cmocka_unit_test(json_is_broken_exactly_when_jansson_says_so),
        cmocka_unit_test(patterns_match_as_posix_says),
        cmocka_unit_test(old_files_number_fixed_counters_from_one),
        cmocka_unit_test(more_counters_without_smt),
        cmocka_unit_test(lack_of_memory_is_an_error),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    event_host_release(&host);
    return failures;
}
