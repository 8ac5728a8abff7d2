/* The PVH entry: 32-bit protected mode, paging off, and start_info's address in EBX. */
#include "arch/asm.inc"

#define XEN_ELFNOTE_PHYS32_ENTRY 18
#define IA32_EFER 0xc0000080
#define EFER_LME 0x100
#define CR0_PG_NE_ET_MP_PE 0x80000033
#define CR4_OSXMMEXCPT_OSFXSR_PAE 0x620
#define PTE_PRESENT_WRITABLE 3
#define PTE_LARGE 0x80
#define GIBIBYTES 4

    .section .note.Xen, "a", @note
    .balign 4
    .long 4, 8, XEN_ELFNOTE_PHYS32_ENTRY
    .asciz "Xen"
    .quad image_entry

FUNCTION image_entry
    .code32
    cli
    cld
    mov $data_end, %edi
    mov $image_end, %ecx
    sub %edi, %ecx
    shr $2, %ecx
    xor %eax, %eax
    rep stosl

    /* An identity map of the first 4 GiB, which serves until the take-over. */
    movl $pointer_table + PTE_PRESENT_WRITABLE, top_table
    mov $directories + PTE_PRESENT_WRITABLE, %eax
1:  mov %eax, pointer_table(, %ecx, 8)
    add $4096, %eax
    inc %ecx
    cmp $GIBIBYTES, %ecx
    jb 1b
    mov $PTE_LARGE + PTE_PRESENT_WRITABLE, %eax
    mov $directories, %edi
2:  mov %eax, (%edi)
    add $8, %edi
    add $0x200000, %eax
    jnc 2b

    lgdt gdt_pointer
    mov $CR4_OSXMMEXCPT_OSFXSR_PAE, %eax
    mov %eax, %cr4
    mov $top_table, %eax
    mov %eax, %cr3
    mov $IA32_EFER, %ecx
    rdmsr
    or $EFER_LME, %eax
    wrmsr
    mov $CR0_PG_NE_ET_MP_PE, %eax
    mov %eax, %cr0
    ljmp $8, $3f

    .code64
3:  mov $16, %eax
    mov %eax, %ss
    mov %eax, %ds
    mov %eax, %es
    lea stack_top(%rip), %rsp
    fninit
    mov %ebx, %edi
    call direct_main

    .data
    .balign 8
gdt:
    .quad 0, 0x00af9b000000ffff, 0x00cf93000000ffff
gdt_pointer:
    .word gdt_pointer - gdt - 1
    .long gdt

    .bss
    .balign 4096
top_table:
    .skip 4096
pointer_table:
    .skip 4096
directories:
    .skip GIBIBYTES * 4096
    .skip 256 * 1024
stack_top:
