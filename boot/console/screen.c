#include "boot/console/screen.h"

#include "arch/cpu.h"
#include "lib/string.h"

#define GLYPH_WIDTH 8
#define GLYPH_HEIGHT 16
/* Glyphs are enlarged for as long as this many still fit. */
#define COLUMNS_WANTED 110
#define ROWS_WANTED 32

extern const uint8_t font_glyphs[128][GLYPH_HEIGHT];

static struct {
    EFI_HANDLE handle;
    uint64_t base, stride; /* in bytes */
    uint32_t width, height, pixel_size;
    EFI_PIXEL_BITMASK masks;
    uint32_t scale, columns, rows, row;
    bool cleared;
} screen;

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

static void adopt(EFI_HANDLE handle)
{
    const EFI_GRAPHICS_OUTPUT_PROTOCOL *graphics =
        firmware_protocol(handle, (EFI_GUID)EFI_GRAPHICS_OUTPUT_PROTOCOL_GUID);
    const EFI_GRAPHICS_OUTPUT_MODE_INFORMATION *mode =
        graphics && graphics->Mode ? graphics->Mode->Info : NULL;
    uint32_t used_bits;

    if (!mode || !graphics->Mode->FrameBufferBase)
        return;
    screen.masks = masks_of(mode);
    used_bits = screen.masks.RedMask | screen.masks.GreenMask | screen.masks.BlueMask |
                screen.masks.ReservedMask;
    screen.width = mode->HorizontalResolution;
    screen.height = mode->VerticalResolution;
    if (!used_bits || screen.width < 40 * GLYPH_WIDTH || screen.height < 12 * GLYPH_HEIGHT)
        return;
    screen.handle = handle;
    screen.base = graphics->Mode->FrameBufferBase;
    screen.pixel_size = (uint32_t)(32 - __builtin_clz(used_bits) + 7) / 8;
    screen.stride = (uint64_t)MAX(mode->PixelsPerScanLine, screen.width) * screen.pixel_size;
    screen.scale = MAX(1, MIN(screen.width / (COLUMNS_WANTED * GLYPH_WIDTH),
                              screen.height / (ROWS_WANTED * GLYPH_HEIGHT)));
    /* With a margin of one character, which a monitor may cut off. */
    screen.columns = screen.width / (GLYPH_WIDTH * screen.scale) - 2;
    screen.rows = screen.height / (GLYPH_HEIGHT * screen.scale) - 2;
}

void screen_open(void)
{
    EFI_HANDLE *handles;
    UINTN count;

    if (EFI_ERROR(boot_services->LocateHandleBuffer(
            ByProtocol, &(EFI_GUID)EFI_GRAPHICS_OUTPUT_PROTOCOL_GUID, NULL, &count, &handles)))
        return;
    /* A handle with no device path is the firmware's mix of all consoles, so it comes last. */
    for (UINTN at = 0; at < count && !screen.base; at++) {
        if (firmware_protocol(handles[at], (EFI_GUID)EFI_DEVICE_PATH_PROTOCOL_GUID))
            adopt(handles[at]);
    }
    for (UINTN at = 0; at < count && !screen.base; at++)
        adopt(handles[at]);
    boot_services->FreePool(handles);
}

bool screen_exists(void)
{
    return screen.base;
}

bool screen_map(void)
{
    return !screen.base || paging_map(screen.base, screen.stride * screen.height, MAP_FRAMEBUFFER);
}

SIMPLE_TEXT_OUTPUT_INTERFACE *screen_firmware_output(void)
{
    SIMPLE_TEXT_OUTPUT_INTERFACE *output =
        firmware_protocol(screen.handle, (EFI_GUID)EFI_SIMPLE_TEXT_OUTPUT_PROTOCOL_GUID);

    return output == system_table->ConOut ? NULL : output;
}

uint32_t screen_columns(void)
{
    return screen.columns;
}

uint32_t screen_rows_left(void)
{
    return screen.rows - screen.row;
}

static uint32_t channel(uint32_t mask, uint64_t level)
{
    return (uint32_t)(mask * level / 255) & mask;
}

static uint32_t pixel_of(enum ink ink)
{
    static const uint32_t colours[] = {[INK_PLAIN] = 0xffffff,
                                       [INK_DIM] = 0xb0b0b0,
                                       [INK_GOOD] = 0x60ff60,
                                       [INK_BAD] = 0xff7070,
                                       [INK_WARNING] = 0xffe060};

    return channel(screen.masks.RedMask, field(colours[ink], 23, 16)) |
           channel(screen.masks.GreenMask, field(colours[ink], 15, 8)) |
           channel(screen.masks.BlueMask, field(colours[ink], 7, 0));
}

static uint64_t put_pixel(uint64_t at, uint32_t pixel)
{
    if (screen.pixel_size == sizeof(uint32_t)) {
        *(volatile uint32_t *)at = pixel;
    } else {
        for (uint32_t byte = 0; byte < screen.pixel_size; byte++)
            ((volatile uint8_t *)at)[byte] = (uint8_t)(pixel >> 8 * byte);
    }
    return at + screen.pixel_size;
}

static void draw_row(uint64_t row, const char *text, size_t length, uint32_t pixel)
{
    uint32_t lines = GLYPH_HEIGHT * screen.scale;
    uint32_t margin = GLYPH_WIDTH * screen.scale * screen.pixel_size;

    for (uint32_t line = 0; line < lines; line++) {
        uint64_t at = screen.base + ((row + 1) * lines + line) * screen.stride + margin;

        for (size_t cell = 0; cell < length; cell++) {
            uint32_t bits = font_glyphs[text[cell] & 0x7f][line / screen.scale];

            for (uint32_t dot = 0; dot < GLYPH_WIDTH * screen.scale; dot++)
                at = put_pixel(at, bits << dot / screen.scale & 0x80 ? pixel : 0);
        }
    }
}

void screen_clear(void)
{
    for (uint64_t line = 0; screen.base && line < screen.height; line++) {
        uint64_t at = screen.base + line * screen.stride;

        for (uint32_t dot = 0; dot < screen.width; dot++)
            at = put_pixel(at, 0);
    }
    screen.row = 0;
    screen.cleared = true;
}

/* Scrolling would have to read the framebuffer, which is very slow on real machines. */
void screen_write_line(const char *line, enum ink ink)
{
    size_t left = strlen(line);

    if (!screen.base)
        return;
    do {
        size_t length = MIN(left, screen.columns);

        if (!screen.cleared || screen.row == screen.rows)
            screen_clear();
        draw_row(screen.row++, line, length, pixel_of(ink));
        line += length;
        left -= length;
    } while (left);
}
