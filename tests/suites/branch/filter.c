/* Filters let through exactly the branches that they name. */
#include "tests/support/branch_stack.h"

static struct recorder *need_type_filter(struct pmu *pmu, uint32_t more_features)
{
    struct recorder *recorder = need_recorder(pmu, RECORDER_TYPE_FILTER | more_features);

    case_expect_failure(pmu_erratum(pmu, SYMPTOM_LBR_FILTER_DROPS_CALLS));
    return recorder;
}

CASE(branch, type_filter, "each type of branch can be recorded alone, and left out alone")
{
    case_rule(record_type_filter);
    struct recorder *recorder = need_type_filter(pmu, 0);

    expect_path(recorder, PATH_ALL_TYPES, only_branches(0), "no type");
    for_each_bit(type, ALL_BRANCHES) {
        const char *name = branch_type_name((enum branch_type)type);
        uint32_t types = BRANCH_BIT(type);

        if (types & FAR_BRANCHES && !(recorder->features & RECORDER_SPLITS_FAR))
            types = FAR_BRANCHES;
        expect_path(recorder, PATH_ALL_TYPES, only_branches(types), phrase("only %s", name).text);
        expect_path(recorder, PATH_ALL_TYPES, only_branches(ALL_BRANCHES & ~types),
                    phrase("all but %s", name).text);
    }
}

CASE(branch, inverted_filter, "an inverted filter excludes the types that it names")
{
    case_rule(record_type_filter);
    struct recorder *recorder = need_type_filter(pmu, RECORDER_INVERTS);

    for_each_bit(type, NEAR_BRANCHES) {
        struct branch_filter filter = only_branches(BRANCH_BIT(type) | FAR_BRANCHES);

        filter.inverted = true;
        expect_path(recorder, PATH_ALL_TYPES, filter,
                    phrase("%s inverted", branch_type_name((enum branch_type)type)).text);
    }
}

static void check_levels(struct recorder *recorder, uint32_t types)
{
    for (uint32_t levels = 0; levels <= cpu_levels(); levels++) {
        struct phrase what = phrase("%s", levels ? "recording" : "recording no level");

        for_each_bit(level, levels)
            format_append(what.text, sizeof(what.text), "%s %s",
                          level == lowest_bit(levels) ? "" : " and", level_name((enum level)level));
        expect_path(recorder, PATH_ALL_TYPES,
                    (struct branch_filter){.types = types, .levels = levels}, what.text);
    }
}

CASE(branch, level_filter, "every set of privilege levels records its own branches and no others")
{
    case_rule(record_level_filter);
    check_levels(need_recorder(pmu, RECORDER_LEVEL_FILTER), NEAR_BRANCHES);
}

CASE(branch, boundary, "a branch into or out of an excluded level follows the recorder's rule")
{
    static const char *const rules[] = {
        [BOUNDARY_BY_TARGET] = "its target decides, and an excluded source address is kept",
        [BOUNDARY_BLANKS_SOURCE] = "its target decides, and an excluded source address is blanked",
        [BOUNDARY_BLANKS_EITHER] = "it is recorded with the excluded end blanked",
        [BOUNDARY_BY_HIGHER_LEVEL] =
            "its more privileged end decides, and an excluded end is blanked",
    };
    struct recorder *recorder = need_recorder(pmu, RECORDER_LEVEL_FILTER);

    case_rule(record_level_filter);
    case_note("for a branch across the boundary, %s", rules[recorder->boundary]);
    check_levels(recorder, FAR_BRANCHES);
}

/* Where records carry no type, the path's table stands in for decoding the instruction. */
static void filter_in_software(const struct branch_stack *all, enum path_name path, uint32_t types,
                               struct branch_stack *kept)
{
    kept->count = kept->discarded = 0;
    for (const struct branch_record *at = all->records; at < all->records + all->count; at++) {
        const struct path_branch *known = branch_in(path, at);

        if (types & (at->types == ALL_BRANCHES && known ? BRANCH_BIT(known->type) : at->types))
            kept->records[kept->count++] = *at;
    }
}

/* A CPU has one recorder, so an OS with two events records for both and sorts the records out. */
CASE(branch, superset, "recording for two filters and filtering in software equals each alone")
{
    case_rule(record_type_filter);
    static const uint32_t events[] = {CALL_BRANCHES,
                                      BRANCH_BIT(BRANCH_RETURN) | BRANCH_BIT(BRANCH_CONDITIONAL)};
    struct recorder *recorder = need_type_filter(pmu, 0);
    struct path_run both = {.path = PATH_MIXED, .filter = only_branches(events[0] | events[1])};
    struct branch_stack shared;

    if (!expect_runs(recorder, &both, 1, &shared, "the superset"))
        return;
    for (size_t event = 0; event < ARRAY_SIZE(events); event++) {
        struct path_run own = {.path = PATH_MIXED, .filter = only_branches(events[event])};
        struct branch_stack sorted;
        struct branch_stack alone;

        filter_in_software(&shared, PATH_MIXED, events[event], &sorted);
        if (expect_runs(recorder, &own, 1, &alone, phrase("event %zu alone", event).text))
            expect_stack(recorder, &sorted, &alone, "the superset filtered in software");
    }
}

static int64_t count_returns(const struct branch_stack *stack)
{
    struct branch_stack returns;

    filter_in_software(stack, PATH_NESTED, BRANCH_BIT(BRANCH_RETURN), &returns);
    return returns.count;
}

/*
 * Changing the filter keeps the records. After narrowing they are a superset, and still of use.
 * After widening they lack branches that the new filter promises, until they are invalidated.
 */
CASE(branch, filter_switch, "a new filter keeps old records, gaps and all, until invalidation")
{
    case_rule(record_type_filter);
    struct recorder *recorder = need_type_filter(pmu, RECORDER_WRITABLE);
    struct path_run wide = {.path = PATH_NESTED, .filter = only_branches(CALL_STACK_BRANCHES)};
    struct path_run narrow = {.path = PATH_NESTED, .filter = only_branches(CALL_BRANCHES)};
    struct path_run narrowing[] = {wide, narrow};
    struct path_run widening[] = {narrow, wide};
    struct branch_stack stack;

    narrowing[1].keeps_older = widening[1].keeps_older = true;
    if (expect_runs(recorder, narrowing, 2, &stack, "calls and returns, then calls"))
        case_measure(count_returns(&stack), "records", "branch.narrowing.kept_returns");
    /* Every call of the path returns, so a whole history is half returns. */
    if (expect_runs(recorder, widening, 2, &stack, "calls, then calls and returns"))
        case_measure(stack.count - 2 * count_returns(&stack), "records",
                     "branch.widening.missing_returns");
    widening[1].keeps_older = false;
    if (expect_runs(recorder, widening, 2, &stack, "calls, invalidation, then calls and returns"))
        case_measure(stack.count - 2 * count_returns(&stack), "records",
                     "branch.widening.invalidated.missing_returns");
}
