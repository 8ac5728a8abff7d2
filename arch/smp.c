#include "arch/smp.h"

#define STACK_SIZE (64 * PAGE_SIZE)
#define START_MICROSECONDS 3000000
/* When one CPU after another stays silent, the rest are not worth seconds each. */
#define SILENT_BEFORE_HURRYING 2
#define HURRIED_MICROSECONDS 100000
#define STEP_MICROSECONDS 1000000
#define LEAVE_MICROSECONDS 3000000

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_SEQ_CST)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_SEQ_CST)

struct processor *processors;

/* Firmware can start the others before the boot CPU is ready for their wake-ups. */
static bool boot_cpu_listens;

static struct smp_request leave_request;

bool smp_prepare(bool (*wanted)(uint32_t number))
{
    const struct platform *platform = &machine.platform;

    processors = pool_take(&machine.pool, platform->cpu_count * sizeof(*processors), 64);
    if (!processors)
        return false;
    for (uint32_t number = 0; number < platform->cpu_count; number++) {
        struct processor *processor = &processors[number];
        const char *obstacle;
        uint8_t *stack;

        if (number && !wanted(number))
            continue;
        obstacle = number ? cpu_start_prepare(&platform->cpus[number]) : NULL;
        if (obstacle) {
            processor->status = PROCESSOR_UNREACHABLE;
            processor->problem = phrase("%s", obstacle);
            continue;
        }
        processor->cpu = cpu_create(number, &platform->cpus[number]);
        stack = pool_take_raw(&machine.pool, STACK_SIZE, PAGE_SIZE);
        if (!processor->cpu || !stack)
            return false;
        processor->stack_top = stack + STACK_SIZE;
        processor->status = number ? PROCESSOR_STARTING : PROCESSOR_RUNNING;
    }
    return true;
}

static bool change_status(struct processor *processor, enum processor_status from,
                          enum processor_status to)
{
    return __atomic_compare_exchange_n(&processor->status, &from, to, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST);
}

static void wake_boot_cpu(void)
{
    if (LOAD(boot_cpu_listens))
        cpu_wake(processors[0].cpu);
}

static void carry_out(struct smp_request *request)
{
    request->outcome = guard_call(request->function, request->argument, &request->crash);
}

static void serve(void *context)
{
    struct processor *processor = context;
    bool in_time;

    cpu_enter(processor->cpu);
    sleep_enter();
    in_time = change_status(processor, PROCESSOR_STARTING, PROCESSOR_RUNNING);
    if (in_time)
        wake_boot_cpu();
    while (in_time) {
        struct smp_request *shared;
        struct smp_request request;

        /* Sleeping comes first, so that the wake-up is used up and cannot land in a case. */
        cpu_sleep(false);
        shared = LOAD(processor->request);
        if (shared == &leave_request)
            break;
        if (!shared)
            continue;
        /* The original is gone if the boot CPU gives up. */
        request = *shared;
        carry_out(&request);
        smp_heartbeat();
        *shared = request;
        STORE(processor->request, NULL);
        wake_boot_cpu();
    }
    sleep_leave();
    cpu_leave();
    change_status(processor, PROCESSOR_RUNNING, PROCESSOR_RELEASED);
}

void smp_main(struct processor *processor)
{
    stack_switch(serve, processor, processor->stack_top);
}

static bool start_one(struct processor *processor, uint64_t patience)
{
    uint64_t deadline;

    if (!cpu_start(processor)) {
        STORE(processor->status, PROCESSOR_REFUSED);
        return false;
    }
    deadline = clock_after(patience);
    while (LOAD(processor->status) == PROCESSOR_STARTING && clock_now() < deadline)
        cpu_sleep(true);
    if (!change_status(processor, PROCESSOR_STARTING, PROCESSOR_SILENT))
        return true;
    processor->problem = phrase("it gave no sign of life in %lu ms", patience / 1000);
    cpu_abandon(processor->cpu);
    return false;
}

void smp_start(void)
{
    uint32_t silent_in_a_row = 0;

    for (uint32_t number = 1; number < machine.platform.cpu_count; number++) {
        uint64_t patience =
            silent_in_a_row < SILENT_BEFORE_HURRYING ? START_MICROSECONDS : HURRIED_MICROSECONDS;

        if (LOAD(processors[number].status) < PROCESSOR_STARTING)
            continue;
        if (!boot_cpu_listens) {
            sleep_enter();
            STORE(boot_cpu_listens, true);
        }
        silent_in_a_row = start_one(&processors[number], patience) ? 0 : silent_in_a_row + 1;
    }
}

static void give_up(struct processor *processor, struct phrase problem)
{
    STORE(processor->status, PROCESSOR_HUNG);
    processor->problem = problem;
    cpu_abandon(processor->cpu);
}

bool smp_call(uint32_t number, struct smp_request *request, uint64_t patience_microseconds)
{
    struct processor *processor = &processors[number];
    uint64_t heartbeats = processor->heartbeats;

    if (!number) {
        carry_out(request);
        return true;
    }
    if (processor->status != PROCESSOR_RUNNING)
        return false;
    STORE(processor->request, request);
    cpu_wake(processor->cpu);
    /* In steps, so that a virtual machine that was paused does not seem to have hung. */
    for (uint64_t waited = 0; waited < patience_microseconds; waited += STEP_MICROSECONDS) {
        uint64_t deadline = clock_after(STEP_MICROSECONDS);

        if (LOAD(processor->heartbeats) != heartbeats) {
            heartbeats = LOAD(processor->heartbeats);
            waited = 0;
        }
        do {
            cpu_sleep(true);
            if (!LOAD(processor->request))
                return true;
        } while (clock_now() < deadline);
    }
    give_up(processor,
            phrase("it gave no sign of life for %lu s", patience_microseconds / 1000000));
    return false;
}

void smp_heartbeat(void)
{
    struct processor *processor = &processors[cpu_current()->index];

    if (LOAD(processor->status) == PROCESSOR_HUNG)
        cpu_halt();
    STORE(processor->heartbeats, processor->heartbeats + 1);
}

void smp_release(void)
{
    uint64_t deadline;

    if (!boot_cpu_listens)
        return;
    /* With nobody to hand them to, they are best left asleep on our vectors. */
    for (uint32_t number = 1; machine.borrowed && number < machine.platform.cpu_count; number++) {
        struct processor *processor = &processors[number];

        if (processor->status != PROCESSOR_RUNNING)
            continue;
        STORE(processor->request, &leave_request);
        cpu_wake(processor->cpu);
        deadline = clock_after(LEAVE_MICROSECONDS);
        while (LOAD(processor->status) != PROCESSOR_RELEASED || !cpu_has_left(processor->cpu)) {
            if (clock_now() >= deadline) {
                give_up(processor, phrase("it did not go back to firmware"));
                break;
            }
            cpu_relax();
        }
    }
    sleep_leave();
}

void smp_pause(void)
{
    if (boot_cpu_listens)
        sleep_leave();
}

void smp_resume(void)
{
    if (boot_cpu_listens)
        sleep_enter();
}

bool smp_lost_a_cpu(void)
{
    for (uint32_t number = 1; processors && number < machine.platform.cpu_count; number++) {
        if (processors[number].status >= PROCESSOR_SILENT)
            return true;
    }
    return false;
}
