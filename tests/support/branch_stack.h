/* What a recorder has to hold after known paths, and whether it does. */
#pragma once

#include "arch/workloads/path.h"
#include "tests/support/recording.h"
#include "tests/support/retry.h"

/* One run of a path. */
struct path_run {
    enum path_name path;
    struct branch_filter filter;
    bool keeps_older; /* no invalidation comes ahead of it */
};

static inline struct branch_filter only_branches(uint32_t types)
{
    return (struct branch_filter){.types = types, .levels = ALL_LEVELS};
}

/* Configures, runs and reads. */
void record_runs(struct recorder *recorder, const struct path_run *runs, uint32_t count,
                 struct branch_stack *recorded);

/* Appends what the architecture promises of a run, keeping the newest that fit the recorder. */
void predict_run(const struct recorder *recorder, const struct path_run *run,
                 struct branch_stack *expected);

/* The branch of a path that starts where a record does, or NULL. */
const struct path_branch *branch_in(enum path_name path, const struct branch_record *record);

bool stacks_match(const struct recorder *recorder, const struct branch_stack *expected,
                  const struct branch_stack *recorded);

/* Unless they match, fails the case and prints them side by side. */
bool expect_stack(const struct recorder *recorder, const struct branch_stack *expected,
                  const struct branch_stack *recorded, const char *what);

/* Records the runs until they come out as promised, and fails the case if they never do. */
bool expect_runs(struct recorder *recorder, const struct path_run *runs, uint32_t count,
                 struct branch_stack *recorded, const char *what);

bool expect_path(struct recorder *recorder, enum path_name path, struct branch_filter filter,
                 const char *what);

const char *branch_type_name(enum branch_type type);
