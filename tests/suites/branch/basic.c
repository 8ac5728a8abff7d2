/* A recorder holds exactly the branches that were taken: addresses, types and order. */
#include "tests/support/branch_stack.h"

SUITE(branch, 100, .needs_firmware = true);

#define EVERYTHING only_branches(ALL_BRANCHES)

CASE_WITH(NULL, CASE_NEEDS_NO_COUNTS, branch, probe,
          "the branch recorder's registers can be reached")
{
    struct recorder *recorder = need_recorder(pmu, 0);

    case_rule(recorder_works);
    case_note("recorder: %s", recorder->description);
    case_measure(recorder->depth, "records", "branch.depth");
    expect(!recorder->missing[0], "expected %s to have %s", recorder->description,
           recorder->missing);
}

CASE(branch, addresses, "each type of branch is recorded with its source, target and type")
{
    struct recorder *recorder = need_recorder(pmu, 0);

    case_rule(records_match_branches);
    for_each_bit(type, NEAR_BRANCHES)
        expect_path(recorder, (enum path_name)(PATH_ONE_OF_EACH + type), EVERYTHING,
                    phrase("one %s", branch_type_name((enum branch_type)type)).text);
}

CASE(branch, order, "branches are recorded in the order that they were taken")
{
    case_rule(records_match_branches);
    expect_path(need_recorder(pmu, 0), PATH_MIXED, EVERYTHING, "seven mixed branches");
}

CASE(branch, not_taken, "a branch that is not taken leaves no record")
{
    case_rule(records_match_branches);
    expect_path(need_recorder(pmu, 0), PATH_NOT_TAKEN, EVERYTHING, "two taken among six");
}

CASE(branch, wrap, "a full recorder holds the newest branches, at each depth that it offers")
{
    struct recorder *recorder = need_recorder(pmu, 0);

    case_rule(records_match_branches);
    if (!recorder->depths)
        expect_path(recorder, PATH_LONG, EVERYTHING, phrase("depth %u", recorder->depth).text);
    for_each_bit(step, recorder->depths) {
        recorder_resize(recorder, 8 * (step + 1));
        expect_path(recorder, PATH_LONG, EVERYTHING, phrase("depth %u", recorder->depth).text);
    }
}

CASE(branch, exceptions, "system calls and exception returns are recorded")
{
    case_rule(exceptions_recorded);
    expect_path(need_recorder(pmu, 0), PATH_ALL_TYPES, EVERYTHING, "to user mode and back");
}

CASE(branch, call_stack, "in call-stack mode a return removes its call")
{
    struct branch_filter filter = {.levels = level_bit(cpu_level()), .call_stack = true};

    case_rule(call_stack_pops);
    expect_path(need_recorder(pmu, RECORDER_CALL_STACK), PATH_UNWINDING, filter,
                "five calls and two returns");
}

/* No architecture fixes a cycle count, but 300 dependent multiplications outlast none. */
CASE(branch, cycles, "a record's cycle count shows a delay ahead of its branch")
{
    struct recorder *recorder = need_recorder(pmu, RECORDER_CYCLES);
    struct path_run run = {.path = PATH_TIMED, .filter = EVERYTHING};
    struct branch_stack stack;
    const struct branch_record *slow = &stack.records[2];
    const struct branch_record *quick = &stack.records[3];

    case_rule(records_count_cycles);
    for_each_long_attempt(attempt) {
        if (!expect_runs(recorder, &run, 1, &stack, "four jumps"))
            return;
        if (stack.count == 4 && slow->has_cycles && quick->has_cycles &&
            slow->cycles > quick->cycles) {
            case_pass_rule(NULL);
            return;
        }
    }
    case_fail("expected more cycles for a jump after a delay than for the next, read %lu and %lu "
              "(information 0x%lx and 0x%lx; %s)",
              slow->cycles, quick->cycles, slow->raw[2], quick->raw[2],
              recorder_describe(recorder).text);
}

CASE(branch, invalidate, "invalidating removes every record")
{
    struct recorder *recorder = need_recorder(pmu, RECORDER_WRITABLE);
    struct path_run runs[] = {{.path = PATH_LONG, .filter = EVERYTHING},
                              {.path = PATH_NESTED, .filter = EVERYTHING}};
    struct branch_stack stack;

    case_rule(records_invalidate);
    expect_runs(recorder, runs, ARRAY_SIZE(runs), &stack, "five branches after invalidating");
}

static bool expect_loaded(struct recorder *recorder, const struct branch_stack *stack,
                          struct branch_stack *read, const char *what)
{
    for_each_long_attempt(attempt) {
        recorder_load(recorder, stack);
        recorder_read(recorder, read);
        if (stacks_match(recorder, stack, read))
            return true;
    }
    return expect_stack(recorder, stack, read, what);
}

/* A kernel's addresses have their sign bits set, where some formats keep flags. */
CASE(branch, load, "records that software writes read back, and recording goes on after them")
{
    struct recorder *recorder = need_recorder(pmu, RECORDER_WRITABLE);
    struct path_run fill = {.path = PATH_LONG, .filter = EVERYTHING};
    struct path_run next = {.path = PATH_NESTED, .filter = EVERYTHING, .keeps_older = true};
    struct branch_stack written;
    struct branch_stack read;

    case_rule(records_restore);
    if (!expect_runs(recorder, &fill, 1, &written, "ahead of loading"))
        return;
    for (uint32_t at = 0; at < written.count; at += 2) {
        written.records[at].source |= recorder->high_half;
        written.records[at].target |= recorder->high_half;
    }
    if (!expect_loaded(recorder, &written, &read, "loaded records") ||
        !expect_loaded(recorder, &read, &written, "records that were read and loaded again"))
        return;

    struct branch_stack expected = written;

    predict_run(recorder, &next, &expected);
    for_each_long_attempt(attempt) {
        recorder_load(recorder, &written);
        record_runs(recorder, &next, 1, &read);
        if (stacks_match(recorder, &expected, &read))
            return;
    }
    expect_stack(recorder, &expected, &read, "five branches after loaded records");
}

/* BRBE and CTR promise a mark. Elsewhere the addresses are the sole sign that records are missing.
 */
CASE(branch, pause, "nothing is recorded during a pause, and the gap is marked where promised")
{
    struct recorder *recorder = need_recorder(pmu, 0);
    struct path_run run = {.path = PATH_PAUSED, .filter = EVERYTHING};
    struct branch_stack stack;
    const struct branch_record *after = &stack.records[2];
    bool marked = false;

    case_rule(recorder_pauses);
    if (!expect_runs(recorder, &run, 1, &stack, "two branches on each side of a pause") ||
        stack.count != 4)
        return;
    if (recorder->features & RECORDER_CYCLES)
        marked = stack.records[1].has_cycles && !after->has_cycles;
    case_measure(marked, "records", "branch.pause.marked");
    case_note("after the gap from 0x%lx to 0x%lx, %s", stack.records[1].target, after->source,
              marked ? "the first record's cycle count is unknown" : "no record bears a mark");
    expect(!after->has_cycles || !(recorder->features & RECORDER_MARKS_GAPS),
           "expected an unknown cycle count in the first record after a pause, read %lu "
           "(information 0x%lx)",
           after->cycles, after->raw[2]);
}
