#!/bin/bash
# What `make install` adds: the stick, the manual pages, and the event library with its example.
. "$(dirname "$0")/../lib.sh"

prefix=$scratch/usr
mkdir -p "$prefix/lib/pmutest/tools/known"
echo "# mine" >"$prefix/lib/pmutest/tools/known/mine.txt"
run make -s install DESTDIR="$scratch" PREFIX=/usr
expect_status 0
expect "a user's own known list stays" test -f "$prefix/lib/pmutest/tools/known/mine.txt"
expect "the stick is there" cmp build/pmutest.img "$prefix/share/pmutest/pmutest.img"

for page in man1/pmutest-qemu.1:'--firmware NAME' man1/pmutool.1:'pmutool platform' \
    man7/pmutest.7:'save=PATH'; do
    run groff -man -ww -Tascii -P-cbou "$prefix/share/man/${page%%:*}"
    expect_no_err .
    expect_out "${page#*:}"
done

cd "$scratch" || exit
example=$prefix/share/doc/pmutest/docs/examples/encode_event.c
expect "the example has at most 40 lines" between "$(wc -l <"$example")" 1 40
read -ra flags < <(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs pmuevents)
run gcc -Wall -Werror -o example "$example" "${flags[@]}"
expect_status 0
echo '[{"EventName": "OWN.EVENT", "EventCode": "0xc4", "UMask": "0x20", "Counter": "0,1"}]' >own.json
run ./example own.json own.event
expect_out '^own.event on cpu: 0x20c4$'
run ./example own.json own.evnet
expect_status 1
expect_err 'OWN.EVENT|own.event'
expect_equal "the library exports nothing but its interface" \
    "$(nm -gj --defined-only "$prefix/lib/libpmuevents.a" | grep -Ev '^(events_|event_host_)')" ''
