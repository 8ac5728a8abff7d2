#!/bin/bash
# pmutool diff: what counts as a regression.
. "$(dirname "$0")/../lib.sh"

# write_log FILE VERDICT BINS: a boot in which a.b has the verdict, or is absent.
write_log() {
    local -A lines=([pass]='ok 2 a.b' [fail]='not ok 2 a.b' [skip]='ok 2 a.b # SKIP no LBR'
        [known]='not ok 2 a.b # XFAIL' [error]='not ok 2 a.b # ERROR fault' [absent]='')
    local -A totals=([pass]=1 [fail]=0 [known]=0 [skip]=0 [error]=0 [absent]=0)
    totals[$2]=$((totals[$2] + 1))
    cat >"$scratch/$1" <<END
# pmutest begin: version=1 format=1
# platform label modelled:amd-zen2
# histogram cpu_atom/skid.branches.irq ${3:-7:500}
ok 1 cpu_atom/skid.branches
${lines[$2]}
# pmutest end: pass=${totals[pass]} fail=${totals[fail]} known=${totals[known]} skip=${totals[skip]} error=${totals[error]} status=0
END
}

compare() {
    run "$pmutool" diff "$scratch/$1" "$scratch/$2"
}

while read -r old new expected pattern; do
    write_log "old-$old" "$old"
    write_log "new-$new" "$new"
    compare "old-$old" "new-$new"
    expect_status "$expected"
    expect_out "$pattern"
done <<'END'
pass   pass   0 ^PASS: 0 regressions, 0 other
fail   fail   0 ^PASS: 0 regressions, 0 other
pass   fail   1 ^! new failure +a.b
known  fail   1 ^! new failure +a.b
absent fail   1 ^! new failure +a.b
pass   known  1 ^! now known +a.b
fail   known  0 ^  now known +a.b
pass   skip   1 ^! now skipped +a.b: no LBR
fail   absent 1 ^! vanished +a.b
skip   absent 0 ^  vanished +a.b
pass   error  3 ^! new error +a.b: fault
fail   pass   0 ^  fixed +a.b
skip   pass   0 ^  now runs +a.b
absent pass   0 ^  new case +a.b
END

write_log base pass '6:100 7:300 8:100'
write_log resampled pass '6:88 7:304 8:106 90:2'
write_log slower pass '7:100 8:300 9:100'
compare base resampled
expect_status 0
expect_no_out skid
compare base slower
expect_status 1
expect_out '^! more skid +cpu_atom/skid.branches.irq: p50 7 -> 8, .*\(modelled\)'
compare slower base
expect_status 0
expect_out '^  less skid'

for name in base slower; do sed 's/skid.branches/skid.cycles/' "$scratch/$name" >"$scratch/$name-cycles"; done
compare base-cycles slower-cycles
expect "a small drift of cycles is noise" equal "$status" 0
sed -i 's/7:100 8:300 9:100/90:500/' "$scratch/slower-cycles"
compare base-cycles slower-cycles
expect_out '^! more skid +cpu_atom/skid.cycles.irq'

head -n -1 "$scratch/base" >"$scratch/cut"
compare base cut
expect_status 3
expect_out 'cut, boot 1: the log is cut off'
compare cut base
expect_status 3

cat "$scratch/slower" "$scratch/base" >"$scratch/two-boots"
compare base two-boots
expect_status 1
compare two-boots two-boots
expect_status 0
compare two-boots slower
expect_out '^! vanished +1 of 2 boots'

# write_figures FILE LINE...: a boot in which a.b passes, after those comments.
write_figures() {
    write_log "$1" pass
    printf '# %s\n' "${@:2}" | sed -i '/^ok 1/r /dev/stdin' "$scratch/$1"
}
while read -r name unit old new expected pattern; do
    write_figures "$name-$old" "measure $name $old $unit"
    write_figures "$name-$new" "measure $name $new $unit"
    compare "$name-$old" "$name-$new"
    expect_status "$expected"
    expect_out "$pattern"
done <<'END'
probe.general.counters       counters 4     2     1 ^! worse +probe.general.counters: 4 -> 2 counters \(modelled\)
probe.general.counters       counters 4     8     0 ^  better
probe.general.width          bits     48    47    1 ^! worse
probe.events.filtered        events   0     1     1 ^! worse
branch.depth                 records  32    16    1 ^! worse
stop.branches.margin         events   18    452   1 ^! worse
stop.branches.advised_margin events   18    452   1 ^! worse
stop.branches.margin         events   18    30    0 0 other
stop.branches.hit_rate       percent  100   12.50 1 ^! worse
stop.branches.hit_rate       percent  100   99.20 0 0 other
guest.leak.into_host         events   0.00  40.00 1 ^! worse
branch.switch.a.survivors    records  2     0     1 ^! worse
stat.mixed.memory_leaks      events   1     900   0 0 other
multiplex.host.enabled       us       100   9000  0 0 other
END

write_figures tail 'measure skid.branches.irq.max 300 events' 'measure stop.branches.margin 18 events'
compare tail stop.branches.margin-452
expect "a margin within the old log's own tail is chance" equal "$status" 0
compare branch.depth-32 base
expect_out '^! vanished +branch.depth: was 32 records'

write_log known known
write_known() { printf '# %s\n' "${@:2}" | sed '/^ok 1/r /dev/stdin' "$scratch/known" >"$scratch/$1"; }
write_known slightly 'rule one A promise.' 'read 3003'
write_known otherwise 'rule one A promise.' 'read 3004'
write_known often 'rule one A promise.' 'read 0' 'read 0' 'read 0' 'read 0'
write_known further 'rule one A promise.' 'read 3003' 'rule two Another.' 'read 0'
compare slightly otherwise
expect_status 0
expect_out '^  changed +a.b: read 3003 -> read 3004'
compare slightly often
expect_out '^! fails worse +a.b: 1 -> 4 failed checks'
compare slightly further
expect_out '^! fails worse +a.b: now also breaks the rule two'

write_log without absent '6:100 7:300 8:100'
for choice in 'run skid' 'skip a.*'; do
    sed "1a # selection $choice" "$scratch/without" >"$scratch/chosen"
    compare base chosen
    expect_out '^PASS: 0 regressions, 0 other'
done
run "$pmutool" diff --every-case "$scratch/base" "$scratch/chosen"
expect_out '^! vanished +a.b'

awk 'BEGIN {
    print "# pmutest begin: version=1 format=1"
    for (at = 0; at < 1024 * 150; at++) {
        name = "cpu" int(at / 150) "/a.case" at % 150
        for (figure = 0; figure < 3; figure++) print "# measure " name ".m" figure ".depth 1 records"
        print "ok 1 " name
    }
    print "# pmutest end: pass=" at " fail=0 known=0 skip=0 error=0 status=0" }' >"$scratch/1024-cpus"
compare 1024-cpus 1024-cpus
expect_out '^PASS: 0 regressions, 0 other'

compare base absent
expect_status 2
run "$pmutool" diff "$scratch/base"
expect_status 2
