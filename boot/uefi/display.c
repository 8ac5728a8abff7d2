#include "boot/uefi/display.h"

#include "boot/console/keyboard.h"
#include "boot/uefi/firmware.h"

static EFI_HANDLE screen_handle;

static EFI_PIXEL_BITMASK masks_of(const EFI_GRAPHICS_OUTPUT_MODE_INFORMATION *mode)
{
    switch (mode->PixelFormat) {
    case PixelRedGreenBlueReserved8BitPerColor:
        return (EFI_PIXEL_BITMASK){0xff, 0xff00, 0xff0000, 0xff000000};
    case PixelBlueGreenRedReserved8BitPerColor:
        return (EFI_PIXEL_BITMASK){0xff0000, 0xff00, 0xff, 0xff000000};
    case PixelBitMask:
        return mode->PixelInformation;
    default:
        return (EFI_PIXEL_BITMASK){0};
    }
}

static void adopt(EFI_HANDLE handle, struct framebuffer *framebuffer)
{
    const EFI_GRAPHICS_OUTPUT_PROTOCOL *graphics =
        firmware_protocol(handle, (EFI_GUID)EFI_GRAPHICS_OUTPUT_PROTOCOL_GUID);
    const EFI_GRAPHICS_OUTPUT_MODE_INFORMATION *mode =
        graphics && graphics->Mode ? graphics->Mode->Info : NULL;
    EFI_PIXEL_BITMASK masks;

    if (!mode || !graphics->Mode->FrameBufferBase)
        return;
    masks = masks_of(mode);
    if (!(masks.RedMask | masks.GreenMask | masks.BlueMask))
        return;
    screen_handle = handle;
    *framebuffer = (struct framebuffer){.base = graphics->Mode->FrameBufferBase,
                                        .width = mode->HorizontalResolution,
                                        .height = mode->VerticalResolution,
                                        .pixels_per_line = mode->PixelsPerScanLine,
                                        .red_mask = masks.RedMask,
                                        .green_mask = masks.GreenMask,
                                        .blue_mask = masks.BlueMask,
                                        .spare_mask = masks.ReservedMask};
}

struct framebuffer display_find_framebuffer(void)
{
    struct framebuffer framebuffer = {0};
    EFI_HANDLE *handles;
    UINTN count;

    if (EFI_ERROR(boot_services->LocateHandleBuffer(
            ByProtocol, &(EFI_GUID)EFI_GRAPHICS_OUTPUT_PROTOCOL_GUID, NULL, &count, &handles)))
        return framebuffer;
    /* A handle with no device path is the firmware's mix of all consoles, so it comes last. */
    for (UINTN at = 0; at < count && !framebuffer.base; at++) {
        if (firmware_protocol(handles[at], (EFI_GUID)EFI_DEVICE_PATH_PROTOCOL_GUID))
            adopt(handles[at], &framebuffer);
    }
    for (UINTN at = 0; at < count && !framebuffer.base; at++)
        adopt(handles[at], &framebuffer);
    boot_services->FreePool(handles);
    return framebuffer;
}

static SIMPLE_TEXT_OUTPUT_INTERFACE *screen_output(void)
{
    SIMPLE_TEXT_OUTPUT_INTERFACE *output =
        firmware_protocol(screen_handle, (EFI_GUID)EFI_SIMPLE_TEXT_OUTPUT_PROTOCOL_GUID);

    return output == system_table->ConOut ? NULL : output;
}

bool display_print(bool screen_only, const char *text, size_t length)
{
    SIMPLE_TEXT_OUTPUT_INTERFACE *output = screen_only ? screen_output() : system_table->ConOut;
    CHAR16 wide[128];

    while (output && length) {
        size_t used = 0;

        for (; length && used < ARRAY_SIZE(wide) - 2; length--) {
            if (*text == '\n')
                wide[used++] = '\r';
            wide[used++] = (uint8_t)*text++;
        }
        wide[used] = 0;
        output->OutputString(output, wide);
    }
    return output;
}

int32_t display_poll_key(void)
{
    SIMPLE_INPUT_INTERFACE *input = system_table->ConIn;
    EFI_INPUT_KEY key;

    if (!input || EFI_ERROR(input->ReadKeyStroke(input, &key)))
        return NO_KEY;
    if (key.ScanCode == SCAN_UP || key.ScanCode == SCAN_PAGE_UP)
        return KEY_PREVIOUS;
    if (key.ScanCode == SCAN_DOWN || key.ScanCode == SCAN_PAGE_DOWN)
        return KEY_NEXT;
    return key.ScanCode == SCAN_ESC ? KEY_ESCAPE : key.UnicodeChar;
}
