/* The files of a direct boot: an initrd that is a cpio archive. Its root is the image's folder. */
#pragma once

#include "boot/info/boot_info.h"

extern const struct boot_files initrd_files;

/* Reserves it, and sets boot_info.problem if it cannot be read. */
void initrd_open(uint64_t base, uint64_t size);
