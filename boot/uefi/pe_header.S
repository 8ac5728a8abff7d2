/*
 * The PE/COFF header. Written out here because objcopy cannot set the NX flag, and cannot write
 * PE for RISC-V at all. The image relocates itself, so it has no base relocations.
 */
#define PAGE 4096
#define EXECUTABLE_STRIPPED_LARGE_ADDRESSES 0x022e
#define PE32_PLUS 0x20b
#define EFI_APPLICATION 10
#define NX_COMPAT 0x0100
#define DATA_DIRECTORIES 16

#define SECTION_CODE 0x60000020
#define SECTION_READ_ONLY 0x40000040
#define SECTION_WRITABLE 0xc0000040

#define RVA(symbol) symbol - dos_header

.macro SECTION name, start, size, file_size, flags
1:  .ascii "\name"
    .org 1b + 8
    .long \size, \start, \file_size, \start, 0, 0, 0, \flags
.endm

    .section .header, "a"
dos_header:
    .ascii "MZ"
    .org dos_header + 0x3c
    .long RVA(coff_header)

coff_header:
    .ascii "PE\0\0"
    .short PE_MACHINE, 4
    .long 0, 0, 0 /* no time stamp or symbols */
    .short section_table - optional_header, EXECUTABLE_STRIPPED_LARGE_ADDRESSES

optional_header:
    .short PE32_PLUS, 0
    .long RVA(text_size), RVA(data_size), 0
    .long RVA(image_entry), PAGE
    .quad 0          /* preferred base */
    .long PAGE, PAGE /* section and file alignment */
    .long 0, 0, 0, 0 /* versions */
    .long RVA(image_end), PAGE, 0
    .short EFI_APPLICATION, NX_COMPAT
    .quad 0, 0, 0, 0 /* stack and heap */
    .long 0, DATA_DIRECTORIES
    .fill DATA_DIRECTORIES, 8, 0

section_table:
    SECTION .text, PAGE, (RVA(text_size)), (RVA(text_size)), SECTION_CODE
    SECTION .rodata, (RVA(text_end)), (RVA(rodata_size)), (RVA(rodata_size)), SECTION_READ_ONLY
    SECTION .sbat, (RVA(sbat_start)), (sbat_end - sbat), PAGE, SECTION_READ_ONLY
    SECTION .data, (RVA(data_start)), (RVA(data_size)), (RVA(data_file_size)), SECTION_WRITABLE

    .section .sbat, "a"
sbat:
    .ascii "sbat,1,SBAT Version,sbat,1,https://github.com/rhboot/shim/blob/main/SBAT.md\n"
    .ascii "pmutest,1,pmutest,pmutest,", PMUTEST_VERSION, ",-\n"
sbat_end:
