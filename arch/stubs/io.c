/* For instruction sets that have no I/O ports. */
#include "arch/io.h"

bool ports_exist(void)
{
    return false;
}

uint8_t port_read(uint16_t port)
{
    (void)port;
    return UINT8_MAX;
}

void port_write(uint16_t port, uint8_t value)
{
    (void)port;
    (void)value;
}
