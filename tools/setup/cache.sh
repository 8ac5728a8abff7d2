# shellcheck shell=bash disable=SC2154 # tools/setup.sh sets $cache
# Unpacks Debian 13 packages into the cache. A private apt state checks their signatures, needs no
# root and leaves the system's sources alone. Each item appears whole or not at all, by a rename.

readonly RELEASE=trixie KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

describe_cached() {
    case $1 in
    qemu) echo "QEMU 11.1 and its libraries, from Debian $RELEASE-backports" ;;
    linux-kernel/*) echo "Linux for ${1#*/}, from Debian $RELEASE-backports" ;;
    firmware) echo "edk2 and OpenSBI for RISC-V, from Debian $RELEASE" ;;
    *) describe_host_item "$1" ;;
    esac
}

debian_architecture() {
    case $1 in
    x86_64) echo amd64 ;;
    aarch64) echo arm64 ;;
    *) echo "$1" ;;
    esac
}

# The mirror that this machine already uses, even if it has never fetched its package lists.
debian_mirror() {
    # shellcheck disable=SC2016 # apt expands these
    apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
        awk '$1 ~ /^(bookworm|trixie|forky|oldstable|stable|testing|unstable|sid)$/ &&
             $2 ~ /(\/debian\/?|\/debian\.list\/?)$/ && !found++ { print $2 }'
}

private_apt() {
    local none=$staging/apt/empty
    quietly apt-get -qq -o Dir::Etc::SourceList="$staging/apt/sources.list" -o Dir::Etc::SourceParts="$none" \
        -o Dir::Etc::Preferences=/dev/null -o Dir::Etc::PreferencesParts="$none" \
        -o Dir::State="$staging/apt" -o Dir::State::lists="$staging/apt/lists" \
        -o Dir::State::status="$staging/apt/status" -o Dir::Cache="$staging/apt" \
        -o APT::Architectures="$architectures" -o APT::Sandbox::User="$(id -un)" \
        -o APT::Default-Release= -o Acquire::Languages=none -o Acquire::Retries=3 \
        -o Debug::NoLocking=true "$@"
}

# open_private_apt ITEM...
open_private_apt() {
    local mirror=${PMUTEST_MIRROR:-$(debian_mirror)} item type suite
    [[ -n $mirror ]] || die "apt knows no Debian mirror here; set PMUTEST_MIRROR to one's address"
    [[ -f $KEYRING ]] || die "$KEYRING is missing; install debian-archive-keyring"
    mkdir -p "$staging"/apt/{lists/partial,archives/partial,empty}
    : >"$staging/apt/status"
    {
        printf 'deb %s\n' "$RELEASE" "$RELEASE-backports"
        for item; do host_item_sources "$item"; done
    } | sort -u | while read -r type suite; do
        echo "$type [signed-by=$KEYRING] $mirror $suite main"
    done >"$staging/apt/sources.list"
    # The system's update hooks would act on the system's own cache.
    printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success \
        >"$staging/apt/no-hooks.conf"
    private_apt -c "$staging/apt/no-hooks.conf" update --error-on=any ||
        die "cannot fetch Debian's package lists from $mirror"
}

# unpack DIRECTORY: moves the contents of the downloaded packages there.
unpack() {
    local package
    mkdir -p "$1"
    for package in "$staging"/apt/archives/*.deb; do
        dpkg-deb -x "$package" "$1"
        rm "$package"
    done
}

download() {
    (cd "$staging/apt/archives" && private_apt download "$@") || die "cannot download $*"
}

# QEMU runs on its own C library, which may be newer than the system's.
write_qemu_wrapper() {
    local program=$1 loader
    loader=$(cd "$staging/item/root" && echo usr/lib/"$(uname -m)"-linux-gnu/ld-linux-*.so.*)
    cat >"$staging/item/bin/$program" <<END
#!/bin/sh
root=\$(dirname "\$(readlink -f "\$0")")/../root
libraries=\$root/${loader%/*}
QEMU_MODULE_DIR=\$libraries/qemu exec "\$root/$loader" --library-path "\$libraries" \\
    "\$root/usr/bin/$program" -L "\$root/usr/share/qemu" -L "\$root/usr/share/seabios" "\$@"
END
    chmod +x "$staging/item/bin/$program"
    "$staging/item/bin/$program" --version >/dev/null || die "the unpacked $program does not run"
}

stage_qemu() {
    local arch
    private_apt install -y --download-only --no-install-recommends -t "$RELEASE-backports" \
        qemu-system-x86 qemu-system-arm qemu-system-riscv || die "cannot download QEMU"
    unpack "$staging/item/root"
    mkdir "$staging/item/bin"
    for arch in x86_64 aarch64 riscv64; do
        write_qemu_wrapper "qemu-system-$arch"
    done
}

stage_linux() {
    local arch
    arch=$(debian_architecture "$1")
    stage_kernel "linux-image-$arch:$arch" "$RELEASE-backports" arm_spe_pmu
}

# fill_cache ITEM...: the caller holds the cache's lock.
fill_cache() {
    local item
    staging=$cache/staging
    architectures=$(dpkg --print-architecture)
    for item; do
        [[ $item != */* ]] || architectures+=,$(debian_architecture "${item#*/}")
    done
    rm -rf "$staging"
    trap 'rm -rf "$staging"' EXIT
    open_private_apt "$@"
    for item; do
        say "unpacking $(describe_cached "$item"), into $cache/$item"
        case $item in
        qemu) stage_qemu ;;
        linux-kernel/*) stage_linux "${item#*/}" ;;
        firmware) download qemu-efi-riscv64 opensbi && unpack "$staging/item" ;;
        host-* | tf-a) stage_host_item "$item" ;;
        esac
        mkdir -p "$(dirname "$cache/$item")"
        mv -T "$staging/item" "$cache/$item"
    done
}
