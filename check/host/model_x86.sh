#!/bin/bash
# The model's common arguments and x86 overrides, and the tables that the runner reads.
. "$(dirname "$0")/../lib.sh"

info=build/host/pmumodel-info

while read -ra arguments; do
    run "$info" check "${arguments[@]}"
    expect_status 0
done <<'END'
profile=intel-skylake skid=tail:5-60:10000 seed=0x10 noise=on freeze-delay=9 shuffle=3
profile=intel-skylake version=6 leaf23=on counters=10 fixed=4 width=40 lbr=arch pebs=4
profile=intel-haswell version=1 full-width=off lbr=none apic=x2apic deny=0xc4+0x412e
skid=7/20-30 defect=x86-lost-pmi defect=x86-narrow-counter profile=intel-hybrid
profile=amd-zen4 version=legacy lbr=none
END

while IFS='|' read -r message words; do
    read -ra arguments <<<"$words"
    run "$info" check "${arguments[@]}"
    expect_status 2
    expect_err "$message"
done <<'END'
profile=NAME is required|skid=7
unknown profile 'intel'|profile=intel
unknown defect 'nothing'|profile=amd-zen2 defect=nothing
does not apply to profile amd-zen2|profile=amd-zen2 defect=kvm-rdpmc-fast
'brbe=8' is not a KEY=VALUE of profile|profile=amd-zen2 brbe=8
bad value in 'skid=9-3'|profile=amd-zen2 skid=9-3
bad value in 'skid=-1'|profile=amd-zen2 skid=-1
bad value in 'skid=tail:1-2'|profile=amd-zen2 skid=tail:1-2
expected a number|profile=amd-zen2 seed=99999999999999999999
expected on or off|profile=amd-zen2 noise=1
expected 1 to 6 on Intel|profile=intel-skylake version=7
more than 8 counters need version=6|profile=intel-skylake counters=9
version=1 has no fixed counters|profile=intel-skylake version=1 fixed=2
width= needs an Intel profile|profile=amd-zen4 width=40
counters= needs version=2|profile=amd-zen2 counters=4
bad value in 'lbr=arch'|profile=amd-zen4 lbr=arch
bad value in 'deny=0xc4\+'|profile=intel-skylake deny=0xc4+
END

run "$info" qemu intel-hybrid
expect_out '^cpu=.*model=151'
expect_out '^smp=2$'

run "$info" defects
expect_out $'^kvm-lvtpc-masked-amd\tamd-zen[245](,amd-zen[245]){2}\t'
expect_equal "no two defects share a name" "$(cut -f 1 "$out" | sort | uniq -d)" ""
expect_no_out $'^[^\t]*\t\t'
