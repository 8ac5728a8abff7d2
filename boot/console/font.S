/* An 8x16 font: the first 128 glyphs of a PSF 1 file, a byte per row. */
#define PSF1_HEADER_SIZE 4

    .section .rodata
    .globl font_glyphs
    .hidden font_glyphs
font_glyphs:
    .incbin FONT_FILE, PSF1_HEADER_SIZE, 128 * 16
