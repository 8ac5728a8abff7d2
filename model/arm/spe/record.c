/* What an SPE record says about an operation, whether it passes the filters, and its packets. */
#include <string.h>

#include "model/arm/cpu/decode.h"
#include "model/arm/spe/spe.h"
#include "model/core/config.h"
#include "model/core/machine.h"

#define UPPER_ADDRESSES BIT64(55)
#define PMSFCR_FE BIT64(0)
#define PMSFCR_FT BIT64(1)
#define PMSFCR_FL BIT64(2)
#define PMSFCR_FNE BIT64(3)
#define PMSFCR_B BIT64(16)
#define PMSFCR_LD BIT64(17)
#define PMSFCR_ST BIT64(18)
#define PMBLIMITR_DISCARD BIT64(2)
#define PMBSR_COLL BIT64(16)
#define PMBSR_FILLED 1
#define PMBSR_TRANSLATION_FAULT (UINT64_C(0x24) << 26 | 4)

#define EVENT_RETIRED BIT64(1)
#define EVENT_L1D_ACCESS BIT64(2)
#define EVENT_TLB_ACCESS BIT64(4)
#define EVENT_NOT_TAKEN BIT64(6)
#define EVENT_MISPREDICTED BIT64(7)

#define PACKET_END 0x01
#define PACKET_OPERATION 0x48
#define PACKET_EVENTS 0x52
#define PACKET_TIMESTAMP 0x71
#define PACKET_TOTAL_LATENCY 0x98
#define PACKET_ISSUE_LATENCY 0x99
#define PACKET_PC 0xb0
#define PACKET_TARGET 0xb1
#define PACKET_DATA_ADDRESS 0xb2

#define CLASS_LOAD_OR_STORE 1
#define CLASS_BRANCH 2
#define ADDRESS_NON_SECURE BIT64(63)

/* All invented. */
#define ISSUE_LATENCY 4
#define LOAD_LATENCY 5
#define MOST_JITTER 3
#define WRONG_PATH_ODDS 32

MODEL_DEFECT(next_pc, "spe-next-pc", "arm-brbe",
             "A record's PC is the instruction after the one that it describes");
MODEL_DEFECT(wrong_data, "spe-wrong-data-address", "arm-brbe",
             "A record's data address is rounded down to 16 bytes");
MODEL_DEFECT(wrong_level, "spe-wrong-level", "arm-brbe", "Every record says that its PC is at EL1");
MODEL_DEFECT(type_ignored, "spe-type-filter-ignored", "arm-brbe", "PMSFCR_EL1.FT has no effect");
MODEL_DEFECT(events_ignored, "spe-event-filter-ignored", "arm-brbe", "PMSFCR_EL1.FE has no effect");
MODEL_DEFECT(latency_inverted, "spe-latency-filter-inverted", "arm-brbe",
             "PMSFCR_EL1.FL passes the operations that take less than the threshold");
MODEL_DEFECT(overrun, "spe-overrun", "arm-brbe",
             "The buffer counts as full only 256 bytes past its limit");
MODEL_DEFECT(fault_as_full, "spe-fault-as-full", "arm-brbe",
             "PMBSR_EL1 reports a fault on the buffer as a full buffer");

struct sample {
    uint64_t pc, type; /* the latter as its bit of PMSFCR_EL1, or 0 */
    uint64_t events, latency;
    uint8_t class, subclass;
};

struct record {
    uint8_t bytes[1 << SPE_MAX_SIZE_LOG2];
    unsigned size;
};

static struct sample describe(struct arm_cpu *cpu)
{
    struct spe_state *spe = &cpu->spe;
    const struct operation *last = &spe->last;
    struct sample sample = {.pc = last->pc, .events = EVENT_RETIRED, .latency = ISSUE_LATENCY + 1};
    uint32_t instruction = 0;

    machine_read_virtual(last->pc, &instruction, sizeof(instruction));

    uint64_t accesses = decode_packed(instruction) & ~PACKED(ISB);

    if (last->exit != OCC_NO_BRANCH) {
        sample.type = PMSFCR_B;
        sample.class = CLASS_BRANCH;
        sample.subclass = BIT64(last->exit) & OCCS_CONDITIONAL ? 1
                          : BIT64(last->exit) & OCCS_IMMEDIATE ? 0
                                                               : 2;
        sample.events |= (last->exit == OCC_CONDITIONAL_SKIPPED ? EVENT_NOT_TAKEN : 0) |
                         (last->mispredicted ? EVENT_MISPREDICTED : 0);
    } else if (accesses) {
        sample.type = accesses & PACKED(LOAD) ? PMSFCR_LD : PMSFCR_ST;
        sample.class = CLASS_LOAD_OR_STORE;
        sample.subclass = sample.type == PMSFCR_ST;
        sample.events |= EVENT_L1D_ACCESS | EVENT_TLB_ACCESS;
        sample.latency += sample.type == PMSFCR_LD ? LOAD_LATENCY : 0;
    }
    if (!model_config.noise)
        return sample;
    sample.latency += random_between(&spe->random, 0, MOST_JITTER);
    if (random_one_in(&spe->random, WRONG_PATH_ODDS)) {
        sample.events &= ~EVENT_RETIRED;
        sample.pc += random_between(&spe->random, 1, WRONG_PATH_ODDS) * INSTRUCTION_SIZE;
        spe->pmbsr |= PMBSR_COLL;
    }
    return sample;
}

static bool passes_filters(const struct spe_state *spe, const struct sample *sample)
{
    uint64_t control = spe->pmsfcr & ~(type_ignored.active ? PMSFCR_FT : 0) &
                       ~(events_ignored.active ? PMSFCR_FE : 0);

    return !((control & PMSFCR_FT) && !(control & sample->type)) &&
           !((control & PMSFCR_FE) && (spe->pmsevfr & ~sample->events)) &&
           !((control & PMSFCR_FNE) && (spe->pmsnevfr & sample->events)) &&
           !((control & PMSFCR_FL) && (sample->latency < spe->pmslatfr) != latency_inverted.active);
}

/* Bits 5:4 of a header give the size of its payload. */
static void put(struct record *record, uint8_t header, uint64_t payload)
{
    record->bytes[record->size++] = header;
    for (unsigned i = 0; header != PACKET_END && i < 1U << bit_field(header, 5, 4); i++)
        record->bytes[record->size++] = (uint8_t)(payload >> 8 * i);
}

static uint64_t code_address(const struct arm_cpu *cpu, uint64_t address)
{
    uint64_t el = wrong_level.active ? 1 : cpu->el;

    return (address & low_bits(56)) | el << 61 | ADDRESS_NON_SECURE;
}

static struct record build(const struct arm_cpu *cpu, const struct sample *sample)
{
    const struct spe_state *spe = &cpu->spe;
    struct record record = {.size = 0};

    put(&record, PACKET_PC,
        code_address(cpu, sample->pc + (next_pc.active ? INSTRUCTION_SIZE : 0)));
    put(&record, PACKET_OPERATION | sample->class, sample->subclass);
    put(&record, PACKET_EVENTS, sample->events);
    put(&record, PACKET_ISSUE_LATENCY, ISSUE_LATENCY);
    put(&record, PACKET_TOTAL_LATENCY, sample->latency);
    if (sample->class == CLASS_LOAD_OR_STORE)
        put(&record, PACKET_DATA_ADDRESS, spe->last.data_address & ~(wrong_data.active ? 15UL : 0));
    if (sample->class == CLASS_BRANCH && !(sample->events & EVENT_NOT_TAKEN))
        put(&record, PACKET_TARGET, code_address(cpu, spe->last.target));
    if ((cpu->in_host ? spe->pmscr_el2 : spe->pmscr_el1) & PMSCR_TS)
        put(&record, PACKET_TIMESTAMP, cpu->cycles);
    else
        put(&record, PACKET_END, 0);
    record.size += -record.size % (1U << SPE_ALIGN_LOG2);
    return record;
}

static void stop_with(struct spe_state *spe, uint64_t syndrome)
{
    spe->pmbsr = (spe->pmbsr & PMBSR_COLL) | PMBSR_S | syndrome;
}

void spe_drain(struct arm_cpu *cpu)
{
    struct spe_state *spe = &cpu->spe;

    if (spe->held.size && machine_write_virtual(spe->held.address, spe->held.bytes, spe->held.size))
        spe->held.size = 0;
}

/*
 * QEMU translates a plugin's write as the running level's, and E0PD hides a kernel's addresses from
 * EL0. So such records wait for the kernel to run, as they may wait for a PSB CSYNC.
 * A buffer in the upper half therefore never faults.
 */
static bool write_record(struct arm_cpu *cpu, const struct record *record)
{
    struct spe_state *spe = &cpu->spe;

    if (!spe->held.size && machine_write_virtual(spe->pmbptr, record->bytes, record->size))
        return true;
    if (!(spe->pmbptr & UPPER_ADDRESSES)) {
        stop_with(spe, fault_as_full.active ? PMBSR_FILLED : PMBSR_TRANSLATION_FAULT);
        return false;
    }
    if (spe->held.size + record->size > sizeof(spe->held.bytes)) {
        spe->pmbsr |= PMBSR_COLL;
        return false;
    }
    spe->held.address = spe->pmbptr - spe->held.size;
    memcpy(spe->held.bytes + spe->held.size, record->bytes, record->size);
    spe->held.size += record->size;
    return true;
}

void spe_sample(struct arm_cpu *cpu)
{
    struct spe_state *spe = &cpu->spe;
    struct sample sample = describe(cpu);

    if (!passes_filters(spe, &sample) || (spe->pmblimitr & PMBLIMITR_DISCARD))
        return;

    struct record record = build(cpu, &sample);
    uint64_t limit = (spe->pmblimitr & PMBLIMITR_LIMIT) + (overrun.active ? 256 : 0);

    if (!write_record(cpu, &record))
        return;
    spe->pmbptr += record.size;
    if (spe->pmbptr > limit - sizeof(record.bytes))
        stop_with(spe, PMBSR_FILLED);
}
