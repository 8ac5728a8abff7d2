#!/bin/bash
# The source archive builds the same bytes elsewhere, and both it and an installed copy do the job.
. "$(dirname "$0")/../lib.sh"
unset PMUTEST_BUILD

job=(--no-install --pmu intel-skylake --firmware u-boot --skid 7 run=skid.instructions)
name=pmutest-$("$pmutool" --version | cut -d ' ' -f 2)
copy="$scratch/un packed"

# As root, be somebody who can write to nothing but the scratch folder.
launcher=(env -C "$scratch")
if ((EUID == 0)); then
    mkdir -p "$scratch/cache/pmutest"
    cp -al "$cache/qemu" "$scratch/cache/pmutest" 2>/dev/null ||
        cp -an "$cache/qemu" "$scratch/cache/pmutest"
    sed -i "s|$cache/|$scratch/cache/pmutest/|" "$scratch"/cache/pmutest/qemu/bin/*
    chown nobody "$scratch"
    launcher+=(HOME="$scratch" XDG_CACHE_HOME="$scratch/cache" PATH=/usr/bin:/bin
        setpriv --reuid=nobody --regid=nogroup --clear-groups)
fi
as_user() { "${launcher[@]}" "$@"; }

run make -s dist image
expect_status 0
as_user tar xzf - <"build/$name.tar.gz"
mv "$scratch/$name" "$copy"

run as_user "$copy/run-qemu.sh" "${job[@]}"
expect_status 0
expect_measure skid.instructions.irq.p50 7

run as_user env TZ=Asia/Tokyo make -s -C "$copy" image dist install PREFIX="$scratch/pre fix"
expect_status 0
for product in build/{*/pmutest.efi,x86_64/pmutest.elf,*/pmutest.Image,host/pmutool,host/pmumodel.so,pmutest.img,"$name"*.tar.gz}; do
    expect "$product is reproduced" cmp "$product" "$copy/$product"
done

rm -rf "$copy"
run as_user "$scratch/pre fix/bin/pmutest-qemu" "${job[@]}"
expect_status 0
expect_measure skid.instructions.irq.p50 7
run "$scratch/pre fix/bin/pmutool" report check/data/format1.log
expect_status 1
