/* What identify concludes from counts, including those of silicon that no emulator gives. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "lib/inference.h"
#include "lib/random.h"

#define ITERATIONS 100

static struct composition compositions[MIXES];

/* The counts of an event that each kind of instruction causes this many hundredths of. */
static struct evidence observe(const uint32_t hundredths[KINDS])
{
    struct evidence evidence = {.iterations = ITERATIONS};

    for (uint32_t mix = 0; mix < MIXES; mix++) {
        compositions[mix] = (struct composition){{[KIND_ALU] = 1, [KIND_TAKEN] = 1}};
        for (uint32_t kind = 0; kind < KINDS; kind++)
            compositions[mix].of[kind] += mix == MIX_ALL ? 1 : mix == kind ? 8 : 0;
        compositions[mix].of[KIND_CALL] += mix == KIND_RETURN ? 8 : 0;
        for (uint32_t kind = 0; kind < KINDS; kind++)
            evidence.counts[mix] += hundredths[kind] * compositions[mix].of[kind];
        evidence.compositions[mix] = &compositions[mix];
    }
    return evidence;
}

static void expect_inference(struct evidence evidence, enum relation relation, const char *what)
{
    struct inference inference = infer_event(&evidence);

    assert_int_equal(inference.relation, relation);
    assert_string_equal(inference.what.text, what);
}

static void exact_counts_are_named(void **state)
{
    (void)state;
    expect_inference(observe((uint32_t[KINDS]){0}), RELATION_SILENT, "");
    for (enum kind kind = 0; kind < KINDS; kind++) {
        uint32_t weights[KINDS] = {0};

        weights[kind] = 100;
        expect_inference(observe(weights), RELATION_EQUALS, kind_name(kind));
    }
    expect_inference(observe((uint32_t[KINDS]){[KIND_LOAD] = 200, [KIND_RETURN] = 200}),
                     RELATION_EQUALS, "2 x loads");
    expect_inference(observe((uint32_t[KINDS]){[KIND_STORE] = 300, [KIND_JUMP] = 100}),
                     RELATION_EQUALS, "direct jumps + 3 x stores");
}

static void one_stray_event_spoils_equality(void **state)
{
    (void)state;
    for (uint32_t mix = 0; mix < MIXES; mix++) {
        struct evidence evidence = observe((uint32_t[KINDS]){[KIND_MULTIPLY] = 100});

        evidence.counts[mix]++;
        expect_inference(evidence, RELATION_FOLLOWS, "multiplies");
    }
}

static void cycles_are_told_by_their_counter_or_by_slow_divides(void **state)
{
    const uint32_t latencies[KINDS] = {53, 101, 50, 99, 200, 150, 210, 170, 50, 100, 301, 2650};
    struct evidence evidence = observe(latencies);

    (void)state;
    expect_inference(evidence, RELATION_FOLLOWS, "cycles");
    for (uint32_t mix = 0; mix < MIXES; mix++)
        evidence.cycles[mix] = evidence.counts[mix];
    expect_inference(evidence, RELATION_EQUALS, "cycles");
    for (uint32_t mix = 0; mix < MIXES; mix++)
        evidence.counts[mix] = evidence.cycles[mix] / 4;
    expect_inference(evidence, RELATION_FOLLOWS, "cycles");
    assert_int_equal(infer_event(&evidence).hundredths, 25);
}

static void arbitrary_counts_are_unexplained(void **state)
{
    uint64_t seed = 1;

    (void)state;
    for (uint32_t round = 0; round < 200; round++) {
        struct evidence evidence = observe((uint32_t[KINDS]){0});

        for (uint32_t mix = 0; mix < MIXES; mix++)
            evidence.counts[mix] = (int64_t)random_next(&seed) >> round % 56;
        expect_inference(evidence, RELATION_UNEXPLAINED, "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_counts_are_named),
        cmocka_unit_test(one_stray_event_spoils_equality),
        cmocka_unit_test(cycles_are_told_by_their_counter_or_by_slow_divides),
        cmocka_unit_test(arbitrary_counts_are_unexplained),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
