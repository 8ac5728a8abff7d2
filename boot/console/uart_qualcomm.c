/*
 * Qualcomm's ports are told the length of a transfer first, so each character is one. The
 * registers are those of Linux's qcom_geni_serial.c and msm_serial.c.
 */
#include "arch/io.h"
#include "boot/console/uart_driver.h"

#define SE_GENI_STATUS 0x40
#define SE_UART_TX_TRANS_LEN 0x270
#define SE_GENI_M_CMD0 0x600
#define SE_GENI_M_IRQ_CLEAR 0x618
#define SE_GENI_TX_FIFO 0x700
#define M_GENI_CMD_ACTIVE 1
#define M_CMD_DONE 1
#define M_CMD_START_TX (UINT32_C(1) << 27)

#define UARTDM_SR 0x08
#define UARTDM_CR 0x10
#define UARTDM_ISR 0x14
#define UARTDM_NCF_TX 0x40
#define UARTDM_TF 0x70
#define SR_TX_EMPTY 0x08
#define ISR_TX_READY 0x80
#define CR_RESET_TX_READY 0x300

static bool geni_is_idle(const struct uart_description *uart)
{
    return !(mmio_read32(uart->base + SE_GENI_STATUS) & M_GENI_CMD_ACTIVE);
}

static void geni_send(const struct uart_description *uart, uint8_t byte)
{
    mmio_write32(uart->base + SE_GENI_M_IRQ_CLEAR, M_CMD_DONE);
    mmio_write32(uart->base + SE_UART_TX_TRANS_LEN, 1);
    mmio_write32(uart->base + SE_GENI_M_CMD0, M_CMD_START_TX);
    mmio_write32(uart->base + SE_GENI_TX_FIFO, byte);
}

const struct uart_driver geni_driver = {
    .can_send = geni_is_idle, .send = geni_send, .is_idle = geni_is_idle};

static bool uartdm_is_idle(const struct uart_description *uart)
{
    return mmio_read32(uart->base + UARTDM_SR) & SR_TX_EMPTY;
}

static bool uartdm_can_send(const struct uart_description *uart)
{
    return uartdm_is_idle(uart) || mmio_read32(uart->base + UARTDM_ISR) & ISR_TX_READY;
}

static void uartdm_send(const struct uart_description *uart, uint8_t byte)
{
    mmio_write32(uart->base + UARTDM_CR, CR_RESET_TX_READY);
    mmio_write32(uart->base + UARTDM_NCF_TX, 1);
    mmio_read32(uart->base + UARTDM_NCF_TX);
    mmio_write32(uart->base + UARTDM_TF, byte);
}

const struct uart_driver uartdm_driver = {
    .can_send = uartdm_can_send, .send = uartdm_send, .is_idle = uartdm_is_idle};
