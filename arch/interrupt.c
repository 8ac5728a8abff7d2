#include "arch/interrupt.h"

void interrupt_connect(const struct interrupt_source *source, enum route route,
                       interrupt_handler *handler, void *context, uint64_t reader, uint64_t allowed)
{
    interrupt_disconnect(source);
    cpu_current()->interrupts[source->slot] =
        (struct interrupt_connection){handler, context, allowed, source};
    source->open(route, reader);
}

void interrupt_disconnect(const struct interrupt_source *source)
{
    struct interrupt_connection *connection = &cpu_current()->interrupts[source->slot];

    interrupts_mask();
    if (!connection->handler)
        return;
    connection->handler = NULL;
    source->close();
}

void interrupts_disconnect_all(void)
{
    const struct cpu *cpu = cpu_current();

    interrupts_mask();
    for (uint32_t slot = 0; slot < INTERRUPT_SLOTS; slot++) {
        if (cpu->interrupts[slot].handler)
            interrupt_disconnect(cpu->interrupts[slot].source);
    }
}

void step_connect(interrupt_handler *handler, void *context)
{
    struct cpu *cpu = cpu_current();

    if (!handler != !cpu->step_handler)
        step_enable(handler != NULL);
    cpu->step_handler = handler;
    cpu->step_context = context;
}
