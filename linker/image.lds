/*
 * The layout of every image. The PE file and the Linux Images are this copied out flat, behind a
 * header of their own. Only the PVH file has a fixed address.
 */
ENTRY(image_entry)

SECTIONS
{
    . = DEFINED(load_address) ? load_address : 0;
    image_base = .;
    .header : { KEEP(*(.header)) }

    . = ALIGN(4096);
    text_start = .;
    .text : { *(.text .text.* .plt) . = ALIGN(4096); }
    text_end = .;

    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
    .note.Xen : { KEEP(*(.note.Xen)) }
    . = ALIGN(8);
    relocations_start = .;
    .rela.dyn : { *(.rela.*) }
    relocations_end = .;
    .dynsym : { *(.dynsym) }
    .dynstr : { *(.dynstr) }
    .hash : { *(.hash) }

    . = ALIGN(4096);
    sbat_start = .;
    .sbat : { KEEP(*(.sbat)) . = ALIGN(4096); }

    data_start = .;
    .dynamic : { *(.dynamic) }
    .got : { *(.got .got.plt) }
    .data : {
        . = ALIGN(8);
        pmu_drivers_start = .; KEEP(*(pmu_drivers)) pmu_drivers_end = .;
        recorder_drivers_start = .; KEEP(*(recorder_drivers)) recorder_drivers_end = .;
        sampling_drivers_start = .; KEEP(*(sampling_drivers)) sampling_drivers_end = .;
        result_listeners_start = .; KEEP(*(result_listeners)) result_listeners_end = .;
        known_defects_start = .; KEEP(*(known_defects)) known_defects_end = .;
        test_suites_start = .; KEEP(*(test_suites)) test_suites_end = .;
        test_cases_start = .; KEEP(*(test_cases)) test_cases_end = .;
        file_loaders_start = .; KEEP(*(file_loaders)) file_loaders_end = .;
        *(.data .data.* .sdata .sdata.*)
        . = ALIGN(4096);
    }
    data_end = .;
    .bss : { *(.bss .bss.* .sbss .sbss.* COMMON) . = ALIGN(4096); }
    image_end = .;

    /* Sizes, as offsets from the base: the header can only hold differences of two symbols. */
    text_size = image_base + (text_end - text_start);
    rodata_size = image_base + (sbat_start - text_end);
    data_file_size = image_base + (data_end - data_start);
    data_size = image_base + (image_end - data_start);

    /DISCARD/ : { *(.eh_frame .note .note.* .comment .interp .riscv.attributes) }
}
