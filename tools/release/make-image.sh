#!/bin/bash
# Writes a GPT disk that boots on every architecture. The same inputs give the same bytes.
# usage: tools/release/make-image.sh DISK CONFIG FOLDER/ARCH/pmutest.efi...
set -euo pipefail
export PATH=$PATH:/usr/sbin TZ=UTC0 LC_ALL=C
export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-946684800}
. "$(dirname "$0")/../runner/disk.sh"

readonly DISK_GUID=3f1c8a52-7d0e-4b6a-9c35-5e2f8b41d7a0 VOLUME_ID=504d5554
readonly PARTITION_GUID=a84e6b19-2c57-4f03-8d9b-61c0e7f35a24
# Enough clusters for FAT32, and room for event files and logs.
readonly VOLUME_MIB=62

(($# >= 3)) || { sed -n 's/^# usage/usage/p' "$0" >&2 && exit 2; }
disk=$1
volume=$disk@@1M

rm -f "$disk"
truncate -s $((VOLUME_MIB + 2))M "$disk"
sgdisk --disk-guid="$DISK_GUID" --new="1:2048:+${VOLUME_MIB}M" --typecode=1:ef00 \
    --partition-guid="1:$PARTITION_GUID" --change-name=1:pmutest "$disk" >/dev/null
mformat -i "$volume" -F -c 1 -T $((VOLUME_MIB * SECTORS_PER_MIB)) -h 64 -s 32 -H 2048 \
    -N "$VOLUME_ID" -v PMUTEST ::
mmd -i "$volume" ::EFI ::EFI/BOOT
mcopy -i "$volume" "$2" ::EFI/BOOT/pmutest.cfg
for image in "${@:3}"; do
    mcopy -i "$volume" "$image" "::EFI/BOOT/$(removable_boot_name "$(basename "${image%/*}")")"
done
