#include "tests/support/branch_stack.h"

#include "lib/string.h"

#define ROWS_SHOWN 12

_Static_assert(PATH_CONDITIONAL == BRANCH_CONDITIONAL && PATH_JUMP == BRANCH_JUMP &&
                   PATH_INDIRECT_JUMP == BRANCH_INDIRECT_JUMP && PATH_CALL == BRANCH_CALL &&
                   PATH_INDIRECT_CALL == BRANCH_INDIRECT_CALL && PATH_RETURN == BRANCH_RETURN &&
                   PATH_EXCEPTION == BRANCH_EXCEPTION &&
                   PATH_EXCEPTION_RETURN == BRANCH_EXCEPTION_RETURN,
               "paths name their branches as recorders do");

const char *branch_type_name(enum branch_type type)
{
    static const char *const names[BRANCH_TYPES] = {
        "conditional",   "jump",   "indirect jump", "call",
        "indirect call", "return", "exception",     "exception return"};

    return names[type];
}

void record_runs(struct recorder *recorder, const struct path_run *runs, uint32_t count,
                 struct branch_stack *recorded)
{
    for (const struct path_run *run = runs; run < runs + count; run++) {
        recorder_configure(recorder, &run->filter);
        if (!run->keeps_older)
            recorder_invalidate(recorder);
        path_run(path_get(run->path), &recorder->toggle);
    }
    recorder_read(recorder, recorded);
}

static uint32_t types_passed(const struct recorder *recorder, const struct branch_filter *filter)
{
    uint32_t types = filter->types ^ (filter->inverted ? NEAR_BRANCHES : 0);

    if (filter->call_stack)
        return CALL_STACK_BRANCHES;
    if (types & FAR_BRANCHES && !(recorder->features & RECORDER_SPLITS_FAR))
        types |= FAR_BRANCHES;
    return recorder->features & RECORDER_TYPE_FILTER ? types : ALL_BRANCHES;
}

static uint32_t level_bit_of(uint16_t path_level)
{
    return level_bit(path_level == PATH_OWN_LEVEL ? cpu_level() : (enum level)path_level);
}

/* `source` and `target` say whether the level of that end is recorded. */
static bool levels_pass(enum boundary_rule rule, const struct path_branch *branch, bool source,
                        bool target)
{
    if (rule == BOUNDARY_BY_HIGHER_LEVEL && branch->type == BRANCH_EXCEPTION_RETURN)
        return source;
    return target || (source && rule == BOUNDARY_BLANKS_EITHER);
}

void predict_run(const struct recorder *recorder, const struct path_run *run,
                 struct branch_stack *expected)
{
    const struct path *path = path_get(run->path);
    uint32_t levels = recorder->features & RECORDER_LEVEL_FILTER ? run->filter.levels : ALL_LEVELS;
    uint32_t types = types_passed(recorder, &run->filter);
    enum boundary_rule rule = recorder->boundary;

    if (!run->keeps_older)
        expected->count = expected->discarded = 0;
    for (const struct path_branch *at = path->branches; at < path->branches + path->count; at++) {
        bool source = levels & level_bit_of(at->source_level);
        bool target = levels & level_bit_of(at->target_level);
        struct branch_record *record;

        if (!(types & BRANCH_BIT(at->type)) || !levels_pass(rule, at, source, target))
            continue;
        if (run->filter.call_stack && at->type == BRANCH_RETURN) {
            expected->count--;
            continue;
        }
        if (expected->count == recorder->depth)
            memmove(expected->records, expected->records + 1, --expected->count * sizeof(*record));
        record = branch_stack_add(expected,
                                  source || rule == BOUNDARY_BY_TARGET ? at->source : BRANCH_BLANK,
                                  target ? at->target : BRANCH_BLANK);
        record->types = BRANCH_BIT(at->type);
        record->target_levels = level_bit_of(at->target_level);
    }
}

const struct path_branch *branch_in(enum path_name path, const struct branch_record *record)
{
    const struct path *known = path_get(path);

    for (uint64_t at = 0; at < known->count; at++) {
        if (known->branches[at].source == record->source)
            return &known->branches[at];
    }
    return NULL;
}

static const struct branch_record *record_at(const struct branch_stack *stack, uint32_t age)
{
    return age < stack->count ? &stack->records[stack->count - 1 - age] : NULL;
}

static bool records_match(const struct branch_record *expected, const struct branch_record *got)
{
    return expected && got && expected->source == got->source && expected->target == got->target &&
           expected->types & got->types && expected->target_levels & got->target_levels;
}

/* The age of the newest record that is wrong, missing or extra; the depth if there is none. */
static uint32_t first_difference(const struct recorder *recorder,
                                 const struct branch_stack *expected,
                                 const struct branch_stack *recorded)
{
    uint32_t room = recorder->depth - recorded->discarded;

    for (uint32_t age = 0; age < MAX(recorded->count, MIN(expected->count, MAX(room, 1))); age++) {
        if (!records_match(record_at(expected, age), record_at(recorded, age)))
            return age;
    }
    return recorder->depth;
}

bool stacks_match(const struct recorder *recorder, const struct branch_stack *expected,
                  const struct branch_stack *recorded)
{
    return first_difference(recorder, expected, recorded) == recorder->depth;
}

static struct phrase describe_address(uint64_t address)
{
    return address == BRANCH_BLANK ? phrase("blank") : phrase("0x%lx", address);
}

static struct phrase describe_record(const struct branch_record *record)
{
    struct phrase text;

    if (!record)
        return phrase("nothing");
    text = phrase("%s to %s", describe_address(record->source).text,
                  describe_address(record->target).text);
    if (count_bits(record->types) == 1)
        format_append(text.text, sizeof(text.text), " %s",
                      branch_type_name((enum branch_type)lowest_bit(record->types)));
    else if (record->types != ALL_BRANCHES)
        format_append(text.text, sizeof(text.text), record->types ? " far" : " reserved type");
    if (count_bits(record->target_levels) == 1 && record->target_levels & ALL_LEVELS)
        format_append(text.text, sizeof(text.text), " in %s",
                      level_name((enum level)lowest_bit(record->target_levels)));
    return text;
}

static void print_side_by_side(const struct branch_stack *expected,
                               const struct branch_stack *recorded, uint32_t difference)
{
    uint32_t first = difference - MIN(difference, ROWS_SHOWN / 4);
    uint32_t end = MIN(first + ROWS_SHOWN, MAX(expected->count, recorded->count));

    case_print("age   %-54s recorded", "expected");
    for (uint32_t age = first; age < end; age++) {
        const struct branch_record *left = record_at(expected, age);
        const struct branch_record *right = record_at(recorded, age);

        case_print("%3u %c %-54s %s", age, records_match(left, right) ? ' ' : '!',
                   describe_record(left).text, describe_record(right).text);
    }
}

bool expect_stack(const struct recorder *recorder, const struct branch_stack *expected,
                  const struct branch_stack *recorded, const char *what)
{
    uint32_t age = first_difference(recorder, expected, recorded);
    bool is_first_failure = !case_has_failed();

    if (age == recorder->depth) {
        case_pass_rule(NULL);
        return true;
    }
    if (!recorded->count) {
        fail_rule(recorder_works, "%s: expected %u record%s, but %s stayed empty (%s)", what,
                  expected->count, plural(expected->count), recorder->description,
                  recorder_describe(recorder).text);
        return false;
    }
    case_fail("%s: expected %s at age %u, read %s (%s)", what,
              describe_record(record_at(expected, age)).text, age,
              describe_record(record_at(recorded, age)).text, recorder_describe(recorder).text);
    if (is_first_failure)
        print_side_by_side(expected, recorded, age);
    return false;
}

bool expect_runs(struct recorder *recorder, const struct path_run *runs, uint32_t count,
                 struct branch_stack *recorded, const char *what)
{
    struct branch_stack expected = {0};

    for (uint32_t at = 0; at < count; at++)
        predict_run(recorder, &runs[at], &expected);
    for_each_long_attempt(attempt) {
        record_runs(recorder, runs, count, recorded);
        if (stacks_match(recorder, &expected, recorded))
            break;
    }
    return expect_stack(recorder, &expected, recorded, what);
}

bool expect_path(struct recorder *recorder, enum path_name path, struct branch_filter filter,
                 const char *what)
{
    struct branch_stack recorded;

    return expect_runs(recorder, &(struct path_run){.path = path, .filter = filter}, 1, &recorded,
                       what);
}
