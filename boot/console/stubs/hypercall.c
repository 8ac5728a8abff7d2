/* For instruction sets with no console that is reached by a call. */
#include "boot/console/uart_driver.h"

const struct uart_driver *hypercall_driver(enum uart_kind kind)
{
    (void)kind;
    return NULL;
}
