#!/bin/bash
# Prints a manual page, made from the programs' own help so that the two cannot disagree.
# usage: tools/release/make-manual.sh HOST-FOLDER PAGE        from the project's root
set -euo pipefail
export LC_ALL=C

pmutool=$1/pmutool

# A lone word is a heading, and an indented line with a gap of two spaces is a term and its meaning.
help_to_roff() {
    sed 's/\\/\\e/g; s/-/\\-/g' | awk '
        function put(text) { sub(/^ +/, "", text); print "\\&" text }
        /^usage: / { sub(/^usage: /, ""); print ".PP"; print ".B " $0; usage = 1; next }
        /^$/ { print ".PP"; usage = 0; next }
        usage && /^ / { sub(/^ +/, ""); print ".br"; print ".B " $0; next }
        /^[A-Z][a-z]+( \(.*\))?$/ { print ".SS " $0; next }
        /^(  )?[^ ]/ && (/^  / || /^[a-z]+  /) {
            sub(/^ +/, ""); gap = index($0 "  ", "  ")
            print ".TP"; print ".B " substr($0, 1, gap - 1)
            if (gap <= length($0)) put(substr($0, gap))
            next
        }
        /^ +[A-Za-z\\-]+: / { print ".br" }
        { put($0) }'
}

# begin_page SUMMARY
begin_page() {
    printf '.TH %s %s "" "pmutest %s"\n.SH NAME\n%s \\- %s\n.SH DESCRIPTION\n' \
        "${page%.*}" "${page##*.}" "$("$pmutool" --version | cut -d ' ' -f 2)" "${page%.*}" "$1"
}

page=$2
case $page in
pmutest-qemu.1)
    begin_page "boot pmutest under QEMU and judge the result"
    ./run-qemu.sh --help | sed 's/run-qemu\.sh/pmutest-qemu/' | help_to_roff
    ;;
pmutool.1)
    begin_page "read pmutest's logs, event names and firmware tables"
    "$pmutool" --help | help_to_roff
    for command in $("$pmutool" --help | sed -n 's/^.* pmutool \([a-z]\+\) .*/\1/p'); do
        echo ".SH pmutool $command"
        "$pmutool" "$command" --help | help_to_roff
    done
    ;;
pmutest.7)
    begin_page "a bootable test of performance counters and branch recorders"
    {
        echo "Write share/pmutest/pmutest.img, under the installation's prefix, to a USB stick and"
        echo "boot it, or start pmutest-qemu. The image reads its options from pmutest.cfg beside"
        printf 'it, and then from its command line. It prints KTAP.\n\n'
        "$1/list-options"
    } | help_to_roff
    ;;
esac
cat <<'END'
.SH SEE ALSO
.BR pmutest (7),
.BR pmutest\-qemu (1),
.BR pmutool (1),
and the manual in share/doc/pmutest.
END
