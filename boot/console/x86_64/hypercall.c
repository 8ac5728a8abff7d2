/* Xen's console, for a PVH guest: two rings in a shared page, and an event channel. */
#include "arch/x86_64/xen/hypercalls.h"
#include "boot/console/uart_driver.h"
#include "lib/pool.h"

struct xencons_interface {
    uint8_t in[1024], out[2048];
    uint32_t in_cons, in_prod, out_cons, out_prod;
};

static uint32_t event_channel;

static volatile struct xencons_interface *rings_of(const struct uart_description *uart)
{
    return (volatile struct xencons_interface *)uart->base;
}

static void prepare(struct uart_description *uart)
{
    uart->base = xen_parameter(XEN_PARAM_CONSOLE_PFN) * PAGE_SIZE;
    event_channel = (uint32_t)xen_parameter(XEN_PARAM_CONSOLE_EVTCHN);
    if (!uart->base)
        uart->kind = UART_NONE;
}

static bool probe(struct uart_description *uart)
{
    *uart = (struct uart_description){.kind = UART_XEN, .source = "probing"};
    return true;
}

static bool can_send(const struct uart_description *uart)
{
    return rings_of(uart)->out_prod - rings_of(uart)->out_cons < sizeof(rings_of(uart)->out);
}

static bool is_idle(const struct uart_description *uart)
{
    return rings_of(uart)->out_prod == rings_of(uart)->out_cons;
}

static void send(const struct uart_description *uart, uint8_t byte)
{
    volatile struct xencons_interface *rings = rings_of(uart);

    rings->out[rings->out_prod % sizeof(rings->out)] = byte;
    rings->out_prod++;
}

static void flush(const struct uart_description *uart)
{
    (void)uart;
    xen_notify(event_channel);
}

static int32_t receive(const struct uart_description *uart)
{
    volatile struct xencons_interface *rings = rings_of(uart);
    uint8_t byte;

    if (rings->in_cons == rings->in_prod)
        return NO_KEY;
    byte = rings->in[rings->in_cons % sizeof(rings->in)];
    rings->in_cons++;
    flush(uart);
    return byte;
}

const struct uart_driver *hypercall_driver(enum uart_kind kind)
{
    static const struct uart_driver driver = {.can_send = can_send,
                                              .send = send,
                                              .flush = flush,
                                              .is_idle = is_idle,
                                              .receive = receive,
                                              .prepare = prepare,
                                              .probe = probe};

    return kind == UART_XEN && xen_is_present() ? &driver : NULL;
}
