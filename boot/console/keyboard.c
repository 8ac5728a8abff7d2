#include "boot/console/keyboard.h"

#include "arch/io.h"

#define I8042_DATA 0x60
#define I8042_STATUS 0x64
#define STATUS_OUTPUT_FULL 0x01
#define STATUS_FROM_MOUSE 0x20
#define STATUS_NO_CONTROLLER 0xff

/* Scan code set 1, which firmware has the controller translate to. */
#define CODE_RELEASED 0x80
#define CODE_CONTROL 0x1d
#define CODE_LEFT_SHIFT 0x2a
#define CODE_RIGHT_SHIFT 0x36
#define CODE_UP 0x48
#define CODE_PAGE_UP 0x49
#define CODE_DOWN 0x50
#define CODE_PAGE_DOWN 0x51

static int32_t decode(uint8_t code)
{
    static const char characters[2][0x3b] = {
        "\0\0331234567890-=\b\tqwertyuiop[]\r\0asdfghjkl;'`\0\\zxcvbnm,./\0*\0 ",
        "\0\033!@#$%^&*()_+\b\tQWERTYUIOP{}\r\0ASDFGHJKL:\"~\0|ZXCVBNM<>?\0*\0 "};
    static bool shift;
    static bool control;
    uint32_t key = code & (CODE_RELEASED - 1);

    if (key == CODE_LEFT_SHIFT || key == CODE_RIGHT_SHIFT)
        shift = code == key;
    else if (key == CODE_CONTROL)
        control = code == key;
    else if (code == CODE_UP || code == CODE_PAGE_UP)
        return KEY_PREVIOUS;
    else if (code == CODE_DOWN || code == CODE_PAGE_DOWN)
        return KEY_NEXT;
    else if (code < sizeof(characters[0]) && characters[shift][code])
        return characters[shift][code] & (control ? 0x1f : 0x7f);
    return NO_KEY;
}

int32_t keyboard_poll(void)
{
    uint8_t status = port_read(I8042_STATUS);
    uint8_t code;

    if (status == STATUS_NO_CONTROLLER || !(status & STATUS_OUTPUT_FULL))
        return NO_KEY;
    code = port_read(I8042_DATA);
    return status & STATUS_FROM_MOUSE ? NO_KEY : decode(code);
}
