# shellcheck shell=bash disable=SC2154 # cache.sh sets $staging
# The cached parts of real hypervisors and firmware. All come from Debian's archive.
#
#   host-tools/ARCH          tools.cpio: QEMU and BusyBox, to run inside a host
#   host-shell/ARCH          tools.cpio: Bash and the GNU tools, to run the runner there
#   host-kernel-SUITE/ARCH   vmlinuz, version and KVM's modules
#   host-xen                 the hypervisor, dom0's kernel and modules, and tools.cpio with xl
#   tf-a                     flash.bin and version

describe_host_item() {
    local name=${1%/*}
    case $1 in
    host-tools/*) echo "QEMU and BusyBox to run inside a host on ${1#*/}, from Debian $RELEASE" ;;
    host-shell/*) echo "Bash and the GNU tools for ${1#*/}, from Debian $RELEASE" ;;
    host-kernel-*) echo "Linux for ${1#*/}, from Debian ${name#host-kernel-}" ;;
    host-xen) echo "Xen, its tools and a kernel for dom0, from Debian $RELEASE" ;;
    tf-a) echo "Trusted Firmware-A, built from Debian $RELEASE's source" ;;
    esac
}

# The lines of sources.list that an item needs, beyond those of the release and its backports.
host_item_sources() {
    local name=${1%/*}
    case $1 in
    host-kernel-"$RELEASE"*) ;;
    host-kernel-*) echo "deb ${name#host-kernel-}" ;;
    tf-a) echo "deb-src $RELEASE" ;;
    esac
}

# copy_program FILE: from the unpacked packages to the tree, with the libraries that it loads.
copy_program() {
    local library
    [[ ! -e $staging/tree/$1 ]] || return 0
    install -D "$staging/all/$1" "$staging/tree/$1"
    for library in $(readelf -d "$staging/all/$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
        copy_program "$libraries/$library"
    done
}

# pack_tools ARCH PATH...: the downloaded packages' files that match, as the item's tools.cpio.
pack_tools() {
    local libraries=usr/lib/$1-linux-gnu file
    unpack "$staging/all"
    mkdir -p "$staging"/tree/{dev,proc,sys,tmp} "$staging/item"
    # shellcheck disable=SC2068 # the paths are globs
    for file in $(cd "$staging/all" && echo ${@:2}); do
        copy_program "$file" 2>/dev/null || die "Debian's packages have no /$file"
    done
    ln -s usr/bin "$staging/tree/bin"
    ln -s "$libraries" "$staging/tree/lib"
    ln -s "$libraries" "$staging/tree/lib64"
    (cd "$staging/tree" && find . | cpio --quiet -o -H newc -R 0:0) >"$staging/item/tools.cpio"
    rm -rf "$staging/all" "$staging/tree"
}

# download_closure ARCH SUITE PACKAGE...: with all that they depend on, as if ARCH were native.
download_closure() {
    private_apt install -y --download-only --no-install-recommends -t "$2" \
        -o APT::Architecture="$(debian_architecture "$1")" "${@:3}" ||
        die "the mirror cannot supply ${*:3} for $1 from $2"
}

stage_host_tools() {
    local paths=(usr/bin/busybox "usr/bin/qemu-system-$1") package version
    case $1 in
    x86_64) package=qemu-system-x86 paths+=(usr/share/qemu/{kvmvapic,linuxboot_dma,pvh}.bin
        usr/share/qemu/qboot.rom usr/share/seabios/bios{,-256k}.bin) ;;
    aarch64) package=qemu-system-arm ;;
    riscv64) package=qemu-system-riscv ;;
    esac
    download_closure "$1" "$RELEASE-backports" "$package" busybox
    version=$(dpkg-deb -f "$staging/apt/archives/$package"_*.deb Version)
    pack_tools "$1" "${paths[@]}"
    upstream_version "$version" >"$staging/item/version"
}

stage_host_shell() {
    download_closure "$1" "$RELEASE" bash coreutils findutils grep sed libjansson4
    pack_tools "$1" "usr/lib/$1-linux-gnu/libjansson.so.4" \
        usr/bin/{bash,cat,dirname,env,find,grep,head,mktemp,mv,readlink,realpath,sed,timeout,tr}
}

upstream_version() {
    grep -oP '^(\d+:)?\K\d+(\.\d+)+' <<<"$1"
}

# stage_kernel METAPACKAGE:ARCH SUITE MODULE-PATTERN
stage_kernel() {
    local arch=${1#*:} archives=$staging/apt/archives name
    (download "$1/$2") || die "Debian $2 has no kernel for $arch on this mirror"
    mkdir -p "$staging/item/modules"
    upstream_version "$(dpkg-deb -f "$archives"/*.deb Version)" >"$staging/item/version"
    name=$(dpkg-deb -f "$archives"/*.deb Depends | grep -oP 'linux-image-\K\d[^ ,]+')
    rm "$archives"/*.deb
    (download "linux-image-$name:$arch") || die "the mirror lacks Linux $name, of Debian $2"
    # In newer releases, that package only depends on the kernel and its modules.
    if [[ $(dpkg-deb -f "$archives"/*.deb Depends) == *linux-modules-* ]]; then
        (download linux-{binary,modules}-"$name:$arch") ||
            die "the mirror lacks Linux $name, of Debian $2"
    fi
    unpack "$staging/all"
    find "$staging/all" -type f -name 'vmlinu[xz]*' -exec cp {} "$staging/item/vmlinuz" \;
    find "$staging/all" -regextype egrep -regex ".*/($3)\.ko[.a-z]*" \
        -exec cp -t "$staging/item/modules" {} +
    rm -rf "$staging/all"
}

stage_host_kernel() {
    local arch flavour
    arch=$(debian_architecture "$2")
    # The cloud flavour has KVM too, and boots sooner.
    [[ $2 == x86_64 ]] && flavour=cloud-$arch || flavour=$arch
    stage_kernel "linux-image-$flavour:$arch" "$1" 'kvm[^/]*|irqbypass|ccp'
}

stage_xen() {
    stage_kernel linux-image-amd64:amd64 "$RELEASE" 'xen-(evtchn|gntdev|privcmd)|xenfs'
    download "xen-hypervisor-common:amd64/$RELEASE"
    upstream_version "$(dpkg-deb -f "$staging"/apt/archives/*.deb Version)" >"$staging/item/version"
    rm "$staging"/apt/archives/*.deb
    local series
    series=$(cut -d . -f 1,2 "$staging/item/version")
    download_closure x86_64 "$RELEASE" "xen-utils-$series" "xen-hypervisor-$series-amd64" busybox
    dpkg-deb --fsys-tarfile "$staging"/apt/archives/xen-hypervisor-"$series"-*.deb |
        tar -xO "./boot/xen-$series-amd64.gz" | gunzip >"$staging/item/xen"
    pack_tools x86_64 usr/bin/busybox usr/lib/x86_64-linux-gnu/libgcc_s.so.1 \
        "usr/lib/xen-$series"/bin/{xl,xenstored,xenconsoled,xen-init-dom0}
}

# U-Boot is the normal world's firmware, without its countdown. The FIP is at 256 KiB.
stage_tf_a() {
    local source=$staging/tf-a products=$staging/tf-a/build/qemu/release
    (cd "$staging/apt/archives" && private_apt source --download-only arm-trusted-firmware) ||
        die "the mirror lacks the source of arm-trusted-firmware"
    mkdir "$source" "$staging/item"
    tar -xf "$staging"/apt/archives/arm-trusted-firmware_*.orig.tar.* -C "$source" --strip-components 1
    upstream_version "$(sed -n 's/^Version: //p' "$staging"/apt/archives/*.dsc | head -n 1)" \
        >"$staging/item/version"
    rm "$staging"/apt/archives/arm-trusted-firmware_*
    sed 's/bootdelay=2/bootdelay=0/' /usr/lib/u-boot/qemu_arm64/u-boot.bin >"$source/u-boot.bin"
    env -u MAKEFLAGS -u MAKELEVEL make -s -C "$source" -j "$(nproc)" CROSS_COMPILE=aarch64-linux-gnu- \
        PLAT=qemu QEMU_USE_GIC_DRIVER=QEMU_GICV3 BL33=u-boot.bin all fip >"$staging/log" 2>&1 ||
        die "TF-A does not build: $(tail -n 5 "$staging/log")"
    cp "$products/bl1.bin" "$staging/item/flash.bin"
    dd if="$products/fip.bin" of="$staging/item/flash.bin" bs=256K seek=1 status=none
}

stage_host_item() {
    local name=${1%/*}
    case $1 in
    host-tools/*) stage_host_tools "${1#*/}" ;;
    host-shell/*) stage_host_shell "${1#*/}" ;;
    host-kernel-*) stage_host_kernel "${name#host-kernel-}" "${1#*/}" ;;
    host-xen) stage_xen ;;
    tf-a) stage_tf_a ;;
    esac
}
