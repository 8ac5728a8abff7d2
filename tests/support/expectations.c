/* From the descriptions in Intel's and Arm's event files, and in Linux's for AMD. */
#include "tests/support/expectations.h"

#include "lib/glob.h"
#include "tests/support/counting.h"

#define K(kind) (UINT32_C(1) << KIND_##kind)
#define CONDITIONAL (K(TAKEN) | K(NOT_TAKEN))
#define CALLS (K(CALL) | K(INDIRECT_CALL))
#define INDIRECT (K(INDIRECT_JUMP) | K(INDIRECT_CALL))
#define BRANCHES ((uint32_t)KINDS_BRANCH)
#define TAKEN (BRANCHES & ~K(NOT_TAKEN))

/* On x86 a call stores its return address, and a return loads it. */
static const struct expectation table[] = {
    {"INST_RETIRED.ANY INST_RETIRED.ANY_P INST_RETIRED.PREC_DIST ex_ret_instr INST_RETIRED",
     (uint32_t)KINDS_ALL, 0, NULL},
    {"BR_INST_RETIRED.ALL_BRANCHES* ex_ret_brn BR_RETIRED", BRANCHES, 0, NULL},
    {"BR_INST_RETIRED.COND BR_INST_RETIRED.CONDITIONAL BR_INST_RETIRED.JCC ex_ret_cond",
     CONDITIONAL, 0, NULL},
    {"BR_INST_RETIRED.COND_TAKEN BR_INST_RETIRED.TAKEN_JCC", K(TAKEN), 0, NULL},
    {"BR_INST_RETIRED.COND_NTAKEN BR_INST_RETIRED.NOT_TAKEN BR_SKIP_RETIRED BR_IMMED_SKIP_RETIRED",
     K(NOT_TAKEN), 0, NULL},
    {"BR_INST_RETIRED.NEAR_TAKEN BR_INST_RETIRED.TAKEN ex_ret_brn_tkn", TAKEN, 0, NULL},
    {"BR_INST_RETIRED.NEAR_CALL BR_INST_RETIRED.CALL", CALLS, 0, NULL},
    {"BR_INST_RETIRED.REL_CALL", K(CALL), 0, NULL},
    {"BR_INST_RETIRED.INDIRECT_CALL BR_INST_RETIRED.IND_CALL", K(INDIRECT_CALL), 0, NULL},
    {"BR_INST_RETIRED.NEAR_RETURN BR_INST_RETIRED.RETURN ex_ret_near_ret BR_RETURN_RETIRED "
     "BR_RETURN_ANY_RETIRED",
     K(RETURN), 0, NULL},
    {"BR_INST_RETIRED.REL_JMP", K(JUMP), 0, NULL},
    {"BR_INST_RETIRED.INDIRECT_JMP", K(INDIRECT_JUMP), 0, NULL},
    {"BR_INST_RETIRED.INDIRECT BR_INST_RETIRED.NON_RETURN_IND BR_INDNR_TAKEN_RETIRED "
     "BR_INDNR_RETIRED",
     INDIRECT, 0, NULL},
    {"ex_ret_ind_brch_instr", INDIRECT, K(RETURN), NULL},
    {"BR_IND_TAKEN_RETIRED BR_IND_RETIRED", INDIRECT | K(RETURN), 0, NULL},
    {"BR_IMMED_TAKEN_RETIRED", K(TAKEN) | K(JUMP) | K(CALL), 0, NULL},
    {"BR_IMMED_RETIRED", K(TAKEN) | K(JUMP) | K(CALL), K(NOT_TAKEN), NULL},
    {"PC_WRITE_RETIRED", TAKEN, K(NOT_TAKEN), NULL},

    {"MEM_INST_RETIRED.ALL_LOADS MEM_UOPS_RETIRED.ALL_LOADS", K(LOAD), K(RETURN), NULL},
    {"MEM_INST_RETIRED.ALL_STORES MEM_UOPS_RETIRED.ALL_STORES", K(STORE), CALLS, NULL},
    /* Its unit mask is the sum of those two. */
    {"MEM_INST_RETIRED.ANY MEM_UOPS_RETIRED.ALL", K(LOAD) | K(STORE), CALLS | K(RETURN), NULL},
    {"LD_RETIRED", K(LOAD), 0, NULL},
    {"ST_RETIRED", K(STORE), 0, NULL},

    {"INST_RETIRED.NOP", 0, 0, "nop"},
    {"MEM_INST_RETIRED.LOCK_LOADS MEM_UOPS_RETIRED.LOCK_LOADS", 0, 0, "locked"},

    /* The mixes have none of these. */
    {"BR_INST_RETIRED.FAR_BRANCH ex_ret_brn_far EXC_TAKEN EXC_RETURN", 0, 0, NULL},
    {"MEM_INST_RETIRED.SPLIT_* MEM_UOPS_RETIRED.SPLIT* UNALIGNED_LDST_RETIRED", 0, 0, NULL},
    {"FP_ARITH_INST_RETIRED.* INST_RETIRED.X87 INST_RETIRED.REP_ITERATION ASE_INST_RETIRED", 0, 0,
     NULL},
    {"ROB_MISC_EVENTS.PAUSE_INST CID_WRITE_RETIRED TTBR_WRITE_RETIRED", 0, 0, NULL},
};

const struct expectation *expectation_of(const char *name)
{
    struct phrase bare = phrase("%.*s", (int)span_find(span_of(name), ':'), name);

    for (const struct expectation *row = table; row < table + ARRAY_SIZE(table); row++) {
        for (struct span rest = span_of(row->names); rest.start;) {
            struct span glob = span_split(&rest, ' ');

            if (glob_match(phrase("%.*s", SPAN_ARGUMENTS(glob)).text, bare.text))
                return row;
        }
    }
    return NULL;
}

struct count_range expected_range(const struct expectation *expectation,
                                  const struct composition *composition, uint64_t iterations)
{
    return (struct count_range){
        (int64_t)(iterations * composition_total(composition, expectation->kinds)),
        (int64_t)(iterations *
                  composition_total(composition, expectation->kinds | expectation->may_kinds))};
}

int64_t count_in_range(struct pmu *pmu, uint32_t counter, const struct work *work,
                       struct count_range range)
{
    int64_t counted = count_on(pmu, counter, work, INEXACT);

    /* A count of 0 is a silent event, and no noise. */
    retry_long_while(attempt, counted && (counted < range.least || counted > range.most))
        counted = count_on(pmu, counter, work, (uint64_t)range.least);
    return counted;
}

bool expect_in_range(const struct pmu *pmu, uint32_t counter, const struct pmu_event *event,
                     const char *loop, struct count_range range, int64_t counted)
{
    return expect_unless_erratum(
        miscount_erratum(pmu, counter, event, (uint64_t)range.least, counted),
        counted >= range.least && counted <= range.most,
        "counter %u: expected %ld%s %s in the %s workload, read %ld from %s", counter, range.least,
        range.most > range.least ? phrase(" to %ld", range.most).text : "", event->name, loop,
        counted, pmu_describe(pmu, counter).text);
}
