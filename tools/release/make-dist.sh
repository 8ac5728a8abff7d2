#!/bin/bash
# Writes the source archive, and packs an installed tree as FOLDER.tar.gz. The same inputs give the
# same bytes.
# usage: tools/release/make-dist.sh FOLDER/NAME.tar.gz INSTALLED-FOLDER     from the project's root
set -euo pipefail
export LC_ALL=C

list_sources() {
    if [[ -e .git ]]; then
        git ls-files -z
    else
        find . -path ./build -prune -o ! -type d -printf '%P\0'
    fi
}

# pack NAME: the files that standard input lists, below a folder of that name.
pack() {
    sort -z | tar --create --null --files-from=- --format=gnu \
        --mtime="@${SOURCE_DATE_EPOCH:-946684800}" --owner=0 --group=0 --numeric-owner \
        --mode=u+rw,go=rX --transform="s,^,$1/,S" | gzip -n
}

# The programs look beside themselves first, and distributions disagree on these libraries' versions.
bundle_libraries() {
    ldd "$1"/pmutool "$1"/pmumodel.so | awk '$2 == "=>" && $1 !~ /^lib[cm]\.so/ { print $3 }' |
        sort -u | xargs -r install -m 644 -t "$1"
}

name=$(basename "$1" .tar.gz)
list_sources | pack "$name" >"$1"
bundle_libraries "$2/lib/pmutest/build/host"
(cd "$2" && find . ! -type d -printf '%P\0' | pack "$(basename "$2")") >"$2.tar.gz"
