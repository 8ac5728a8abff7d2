#!/bin/bash
# pmutool report: the formats, untidy captures, and text that must stay text.
. "$(dirname "$0")/../lib.sh"

sample=check/data/format1.log

xpath() { xmllint --xpath "$1" "$out"; }
without_names() { jq -S 'del(.boots[].log)' "$1"; }

run "$pmutool" report "$sample"
expect_status 1
expect_out 'Skid in events, modelled'
expect_out 'skid.instructions.irq +6 +7 +9 +140$'
expect_out 'FAIL +count.branches'
expect_out 'read 0 \(IA32_PERFEVTSEL3=0x4300c4\)'
expect_out 'XPASS overflow.interrupt'
expect_out '1 of 2 counts are exact'
expect_out '^FAIL: 4 passed, 1 failed, 1 known to fail, 1 skipped'

run "$pmutool" report --json "$sample"
expect_status 1
# shellcheck disable=SC2016 # for jq
expect "log format 1 gives every member that it always gave" jq -e --slurpfile old check/data/format1.json \
    '. as $new | all($old[0] | tostream | select(length == 2); . as [$path, $value] | $new | getpath($path) == $value)' "$out"
cp "$out" "$scratch/format1.json"

run "$pmutool" report --junit "$sample" "$sample"
expect_status 1
expect_equal "totals match the cases" \
    "$(xpath 'concat(/*/@tests, " ", count(//testcase), " ", /*/@failures, " ", count(//failure),
        " ", /*/@skipped, " ", count(//skipped))')" "14 14 2 2 4 4"
expect_equal "names are unique" "$(grep -o '<testcase [^>]*>' "$out" | sort | uniq -d)" ''
expect_out 'irq.p50 7 events \(modelled\)'

run "$pmutool" report --html "$sample" "$sample"
expect_status 1
expect_equal "failures come first" "$(grep -o '<h2>[^<]*' "$out" | head -n 1)" '<h2>Failures'
expect_equal "both histograms are drawn" "$(grep -o '<svg' "$out" | wc -l)" 2
expect_out '50002 <small>counted, 50000 expected'
expect_out '>modelled<'
expect_no_out '<script|src=|href=|url\('

# same_when NAME COMMAND...: the sample, filtered through the command, means the same.
same_when() {
    "${@:2}" <"$sample" >"$scratch/$1.log"
    run "$pmutool" report --json "$scratch/$1.log"
    expect "means the same" diff <(without_names "$scratch/format1.json") <(without_names "$out")
}
same_when crlf sed 's/$/\r\r/'
same_when cr tr '\n' '\r'
same_when web-page sed 's/ /\xc2\xa0/g'
same_when nul sed 's/ /\x00 /g'
same_when colour sed 's/ok /\x1b[1;32mok\x1b[0m /; s/^/\x1b[K/'
same_when chatter sed '1s/^/\xff\xfeBdsDxe: ok 1 x.y\n\x1b[2J\x1b[01;01HShell> /; 12s/^/usb 1-1: reset\n/'
same_when kernel-time sed 's/^/[   12.345678] /'
same_when iso-time sed 's/^ */2031-01-02T03:04:05.678Z /'
same_when tight-time sed 's/^ */[03:04:05]/'
same_when utf-16 iconv -t UTF-16
same_when endless-line bash -c 'head -c 3000000 /dev/zero | tr "\0" x; cat'

# refused_when PATTERN COMMAND...: likewise, but it cannot be read right.
refused_when() {
    "${@:2}" <"$sample" >"$scratch/damaged.log"
    run "$pmutool" report "$scratch/damaged.log"
    expect_status 3
    expect_out "$1"
}
counted='/irq.max/a # measure skid.instructions.irq.samples 1000 samples'
refused_when "LAVA's YAML" sed 's/.*/- {"lvl": "target", "msg": "&"}/'
refused_when 'holds 912 of its 1000 samples' sed -e "$counted" -e '/7:50/d'
refused_when 'holds 0 of its 1000 samples' sed -e "$counted" -e '/# histogram/d'
refused_when 'is cut or wrapped' sed 's/ 128-143/&\n/'

sample=check/data/format2.log
run "$pmutool" report "$sample"
expect_status 1
expect_out '^  Rule overflow_interrupts: Each overflow'
expect_out '^    source: Intel SDM'
expect_out '^    rerun: run=overflow.interrupt_general '
expect_out '^  known overflow.nmi'
expect_out '^    depth +32 records'
expect_out 'context switch, user mode +of 2 calls, 2 survive beside 20 foreign records'
run "$pmutool" report --json "$sample"
expect_equal "failures have their rule" "$(jq -c '.boots[0].cases[] | select(.name == "overflow.interrupt_general") |
    [.checked[0], .failures[0].rule, .failures[0].known, (.failures[0].sources | length > 0), .rerun[:12]]' "$out")" \
    '["overflow_interrupts","overflow_interrupts",false,true,"run=overflow"]'
cp "$out" "$scratch/format2.json"
for format in --junit --html; do
    run "$pmutool" report "$format" "$sample"
    expect_out 'ource: Intel SDM'
    expect_out 'run=overflow.interrupt_general '
done
sed 's/^ */[ 1.5] /; s/$/\r/; 20a usb 1-1: reset' "$sample" >"$scratch/prefixed.log"
run "$pmutool" report --json "$scratch/prefixed.log"
expect "means the same" diff <(without_names "$scratch/format2.json") <(without_names "$out")
refused_when 'altered, cut or wrapped' fold -w 80
refused_when '1 line is missing' sed '/measure branch.depth/d'

{
    echo '# pmutest begin: version=1 format=1'
    printf '# rule shared One promise.\n# lost\nnot ok 1 a.case%s\n' {1..15}
    echo '# pmutest end: pass=0 fail=15 known=0 skip=0 error=0 status=1'
} >"$scratch/one-rule.log"
for format in --html ''; do
    run "$pmutool" report ${format:+"$format"} "$scratch/one-rule.log"
    expect_equal "states a rule once for all its cases" "$(grep -o 'One promise' "$out" | wc -l)" 1
    expect_out 'a.case15'
done

printf '%s\n' '# pmutest begin: version=1 format=1' '# untested BRBE firmware keeps it closed' \
    '# measure stop.branches.advised_margin 13 events' '# note answer: rr can trust it' \
    '# measure stop.branches.advised_margin.samples 999 samples' \
    '# measure stop.branches.advised_margin.risk 1000 per_million' \
    '# measure stop.branches.excess.hardware 0 events' '# measure stop.branches.excess.handler 3 events' \
    'ok 1 stop.branches # REPORT' '# | 230,000 instructions' 'ok 1 stat.events' \
    '# pmutest end: pass=1 fail=0 known=0 skip=0 report=1 error=0 status=0' >"$scratch/answers.log"
for format in --html ''; do
    run "$pmutool" report ${format:+"$format"} "$scratch/answers.log"
    expect_status 0
    for answer in 'Not tested: BRBE' ' 13 events early; 999 samples .* 1000 per million' \
        'hardware 0, handler 3' 'rr can trust it' '230,000 instructions' '1 reported'; do
        expect_out "$answer"
    done
done

sample=check/data/format1.log
sed '/not ok 2 count.branches/,$d' "$sample" >"$scratch/cut.log"
for format in --json --junit --html ''; do
    run "$pmutool" report ${format:+"$format"} "$scratch/cut.log"
    expect_status 3
    expect_out 'cut off; the last case started was count.branches|log ends inside this case'
done

cat "$scratch/cut.log" "$sample" >"$scratch/two-boots.log"
run "$pmutool" report --json "$scratch/two-boots.log"
expect_equal "each boot has its status" "$(jq -c '[.boots[].status, .status]' "$out")" '[3,1,3]'

run "$pmutool" report --junit /dev/null
expect_status 3
expect_equal "an empty log is an error" "$(xpath 'count(//error)')" 1

hostile=$'</pre><script>alert("x")</script>]]>&amp;\'\\%s%n'
{
    echo "# pmutest begin: version=$hostile format=1"
    printf '# %s\n' "platform label modelled:$hostile" "platform $hostile $hostile" \
        "error $hostile" "case a.$hostile" "$hostile" "note $hostile"$'\xff\x01' "| $hostile" \
        "measure filter.$hostile.counted 1 $hostile" "histogram skid.$hostile 1:1"
    echo "not ok 1 a.$hostile # ERROR $hostile"
} >"$scratch/<b>.log"
run "$pmutool" report --json "$scratch/<b>.log"
expect_equal "JSON keeps the text" "$(jq -r '.boots[0].cases[0].messages[0]' "$out")" "$hostile"
run "$pmutool" report --junit "$scratch/<b>.log"
expect_equal "XML keeps the text" "$(xpath 'string(//error/@message)')" "$hostile"
run "$pmutool" report --html "$scratch/<b>.log"
expect_out '&lt;script&gt;'
expect_no_out '<script|<b>\.log'

run "$pmutool" report "$sample" "$scratch/absent.log"
expect_status 2
expect_err 'cannot read .*absent.log: No such file'
expect_no_out .
for arguments in "report" "report check" "report --json --html $sample" "report --xml $sample" tally; do
    # shellcheck disable=SC2086 # several words
    run "$pmutool" $arguments
    expect_status 2
done
run bash -c '"$0" report --json - <"$1" >/dev/full' "$pmutool" "$sample"
expect_status 2
expect_err 'cannot write the output'
