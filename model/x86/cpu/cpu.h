/* The state of one CPU's PMU. Only that CPU's thread touches it. */
#pragma once

#include "model/core/bits.h"
#include "model/core/delivery_log.h"
#include "model/core/slowness.h"
#include "model/x86/cpu/decode.h"
#include "model/x86/cpu/signals.h"
#include "model/x86/cpu/vcpu.h"
#include "model/x86/pmu/events.h"

#define EVERY_X86 "intel-* amd-*"

#define NEVER UINT64_MAX
#define MAX_COUNTERS (MAX_GENERAL_COUNTERS + MAX_FIXED_COUNTERS)
#define FIRST_FIXED_BIT 32
#define MAX_LBR_DEPTH 32
#define EXTENDED_LVT_ENTRIES 4
#define IBS_LVT_ENTRY 0
#define LOGGING_COUNTERS 4 /* the first, which can log their events in the LBR */
#define NO_OFFSET UINT32_MAX

/* IA32_PERFEVTSELx and AMD's PERF_CTLx. */
#define EVTSEL_USR BIT64(16)
#define EVTSEL_OS BIT64(17)
#define EVTSEL_EDGE BIT64(18)
#define EVTSEL_INT BIT64(20)
#define EVTSEL_ANY BIT64(21)
#define EVTSEL_EN BIT64(22)
#define EVTSEL_INV BIT64(23)
#define EVTSEL_CMASK BITS64(31, 24)
#define EVTSEL_IN_TX BIT64(32)
#define EVTSEL_IN_TXCP BIT64(33)
#define EVTSEL_ADAPTIVE BIT64(34)
#define EVTSEL_LOG_IN_LBR BIT64(35)
#define EVTSEL_EQ BIT64(36)
#define EVTSEL_UMASK2 BITS64(47, 40)

/* IA32_DEBUGCTL and AMD's DebugCtl. */
#define DEBUGCTL_LBR BIT64(0)
#define DEBUGCTL_FREEZE_LBRS_ON_PMI BIT64(11)
#define DEBUGCTL_FREEZE_PERFMON_ON_PMI BIT64(12)
#define DEBUGCTL_FREEZE_WHILE_SMM BIT64(14)

/* IA32_PERF_GLOBAL_STATUS; AMD has the two that freeze. The first is in the control too. */
#define GLOBAL_PERF_METRICS BIT64(48)
#define STATUS_ARCH_PEBS BIT64(54)
#define STATUS_LBR_FRZ BIT64(58)
#define STATUS_CTR_FRZ BIT64(59)
#define STATUS_OVF_BUFFER BIT64(62)
#define STATUS_COND_CHGD BIT64(63)

struct counter {
    uint64_t value;
    uint64_t select; /* a fixed counter's control bits are kept in this layout too */
    struct event event;
    uint64_t reloaded_by;      /* CFG_B: the counters whose overflow reloads it */
    uint64_t extension;        /* CFG_C: the reload value, and architectural PEBS */
    uint64_t logged;           /* its value at the last branch record */
    uint64_t recent_periods;   /* for a defect: 16 bits of each of the last four negative writes */
    unsigned bit;              /* in the global control and status registers */
    uint64_t written, late_by; /* for a defect: the last write, and the count that came before it */
    bool condition_held;       /* in the last cycle, for edge detection */
    uint64_t in_cycle;         /* events so far in this cycle, for the counter mask */
    bool written_as_minus_one; /* this and the next are for defects */
    uint64_t increments;
};

/* A taken branch, interrupt or exception. */
struct branch {
    uint64_t from, to;
    uint32_t signals;
    unsigned from_cpl, to_cpl;
    bool is_event;       /* an interrupt or exception, not an instruction */
    bool is_zero_length; /* a relative branch to the next instruction */
};

struct lbr_entry {
    uint64_t from, to, info;
};

struct lbr_state {
    struct lbr_entry entries[MAX_LBR_DEPTH];
    struct lbr_entry last_branch, last_event;
    uint64_t select;  /* LBR_SELECT */
    uint64_t control; /* IA32_LBR_CTL, or DebugExtnCtl */
    uint64_t top;
    uint64_t depth;
    uint64_t last_insert_clock;
};

struct pebs_state {
    uint64_t enable, data_cfg, ds_area;
    uint64_t base, index; /* of architectural PEBS */
    uint64_t armed;       /* overflowed: the next event is recorded */
    uint64_t triggered;   /* by the instruction that is retiring */
};

struct ibs_state {
    bool running; /* either counter */
    struct ibs_counter {
        uint64_t control; /* without the count */
        uint64_t count;
        bool tagged; /* the count has run out, and the instruction that is retiring is sampled */
    } op, fetch;
    uint64_t op_rip, op_data, op_data2, op_data3, data_address, branch_target, fetch_address;
    uint32_t extended_lvt[EXTENDED_LVT_ENTRIES];
    const struct instruction *lvt_reader; /* has just loaded an entry, which QEMU read as 0 */
    uint32_t lvt_read;
    struct random random;
};

/* PERF_METRICS is worked out from the instructions that have retired while it was enabled. */
struct metrics_state {
    bool running;
    uint64_t retired, clock;
};

struct pmi_state {
    uint64_t due, freeze_due, repeat_due; /* on the clock, or NEVER */
    uint64_t ipi_due;                     /* likewise, for a self-IPI on its way */
    uint64_t sample_due;                  /* and for the interrupt of IBS */
    uint32_t ipi_command;
    uint64_t overflow_clock;
    struct delivery delivery;
    bool awaiting_entry; /* sent to the APIC, and not yet taken */
    uint64_t sent_count;
    struct random skid_random;
};

struct svm_state {
    bool enabled; /* EFER.SVME */
    bool in_guest;
    bool injecting; /* this VMRUN brings an external interrupt */
    uint64_t vmcb;
    uint64_t host_pc;
};

struct noise_state {
    uint64_t due; /* the first of the three below */
    uint64_t stall_due, exit_due, smi_due;
    uint64_t smi_count;
    uint64_t fenced_at;             /* on the clock */
    uint64_t late_flags, flags_due; /* set, and not yet to be seen */
    struct random delays;
    struct random random;
};

struct cpu {
    /* The fast path reads only these. */
    const struct instruction *running; /* started, and not yet retired */
    uint64_t budget;                   /* instructions until something can happen */
    uint32_t counted;     /* signals that a running counter counts, beyond the plain ones */
    uint32_t watched;     /* signals that need the slow path when they retire */
    uint32_t located;     /* signals of instructions whose address is needed */
    uint32_t exit_offset; /* in its page, of where a #VMEXIT resumes the host */

    uint64_t budget_granted;
    uint64_t clock;      /* instructions retired */
    uint64_t running_pc; /* if it was located */
    uint64_t data_address;
    unsigned exceptions_raised; /* since the last delivery */
    unsigned cpl;

    unsigned index;
    unsigned type_index;
    const struct core_type *type;
    struct cpu *sibling; /* the next CPU, for defects; NULL when it is alone */
    struct vcpu vcpu;
    struct random defect_random;

    struct counter general[MAX_GENERAL_COUNTERS];
    struct counter fixed[MAX_FIXED_COUNTERS];
    struct counter *counting[MAX_COUNTERS];
    unsigned counting_count;
    uint64_t global_ctrl, global_status, fixed_ctrl, debugctl;
    uint64_t offcore_rsp[2], pebs_ld_lat, pebs_frontend;
    bool apic_mode_chosen;
    bool false_pmi_owed;
    uint64_t last_cpuid_clock, last_access_clock;

    struct pmi_state pmi;
    struct pebs_state pebs;
    struct ibs_state ibs;
    struct metrics_state metrics;
    struct lbr_state lbr;
    struct svm_state svm;
    struct noise_state noise;
    struct pipeline *pipeline;
} __attribute__((aligned(64)));

static inline uint64_t smaller(uint64_t first, uint64_t second)
{
    return first < second ? first : second;
}
