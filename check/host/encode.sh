#!/bin/bash
# pmutool encode, over the fixtures in check/data/events.
. "$(dirname "$0")/../lib.sh"

readonly data=check/data/events
readonly big=$data/intel/BIG/events/big_core.json

# encodes PATTERN ARGUMENT...
encodes() {
    run "$pmutool" encode "${@:2}"
    expect_status 0
    expect_out "$1"
}

# refuses PATTERN ARGUMENT...
refuses() {
    run "$pmutool" encode "${@:2}"
    expect_status 2
    expect_err "$1"
    expect_no_out .
}

# perf's syntax and the generic names, with no file.
encodes '^cycles cpu config=0x76 vendor=amd source=generic$' --pmu amd cycles
encodes '^Branch-Instructions armv8_pmuv3 config=0x21 ' --pmu arm Branch-Instructions
encodes ' config=0x8d counters=5,6,7 ' --pmu apple branches
encodes ' config=0x96 counters=7 ' --pmu apple r96
encodes ' config=0xa sbi=hardware ' --pmu riscv ref-cycles
encodes ' config=0x300 fixed=2 ' --pmu intel ref-cycles
encodes ' config=0x100000120 ' --pmu amd-zen4 ref-cycles
encodes ' config=0x77e ' --pmu AuthenticAMD-21-2 cache-misses
refuses 'it has no ref-cycles event' --pmu amd-zen2 ref-cycles
encodes ' cpu config=0x1c4 ' --pmu intel r01c4
encodes ' config=0xc0 ' --pmu intel r5300c0
encodes ' config=0x18020c4 ' cpu/event=0xc4,umask=0x20,cmask=1,inv/
encodes ' config=0x1000004cf ' --pmu amd cpu/event=0x1cf,umask=4/
encodes ' config=0x1bb msr=0x1a7 offcore_rsp=0x5 ' --pmu intel cpu/event=0xbb,umask=1,offcore_rsp=5/
encodes '^cpu_atom/cycles/u cpu_atom config=0x3c modifiers=u ' cpu_atom/cycles/u
encodes '^mine cpu config=0xc0 period=9 ' --pmu intel cpu/instructions,name=mine,period=9/
encodes '^branches:k cpu config=0xc4 modifiers=kHpp group=1 ' --pmu intel '{cycles,branches:k}:Hpp'
encodes '^cycles:h armv8_pmuv3 config=0x11 modifiers=h ' cycles:h
expect_err 'warning: cycles:h: skipping cpu \(intel\): it cannot honour the modifier :h'
refuses 'cannot honour the modifier :p' --pmu arm cycles:p
refuses "unknown modifier 'x'" cycles:x
refuses "closing '/' is missing" cpu/event=1
refuses "closing '}' is missing" '{cycles'
refuses 'groups do not nest' '{{cycles}}'
refuses "unknown term 'umsk'" cpu/event=1,umsk=2/
refuses 'no event is named' cpu/umask=2/
refuses 'event needs a number' cpu/event=c4/
refuses 'cmask=0x100 does not fit' cpu/event=1,cmask=256/
refuses "'uncore' is neither an event nor a PMU" uncore/event=1/
refuses "unknown event 'cycels'; nearest: cycles" cycels
refuses "unknown --pmu 'vax'" --pmu vax cycles
refuses 'no event is given'

# Intel's dialect.
encodes "^taken cpu config=0x20c4 counters=0,1,2,3 vendor=intel source=$big$" --events $big taken
encodes ' config=0x10401c3 ' --events $big EDGES
encodes ' config=0xa8001c0 counters=0,2,3 ' --events $big INVERTED
encodes ' config=0x20003c ' --events $big BOTH_THREADS
encodes ' config=0x210000001c4 ' --events $big EXTENDED
encodes ' config=0x100 fixed=0 general=0xc0 ' --events $big INST_RETIRED.ANY
encodes ' config=0x10000c0 vendor' --events $big INST_RETIRED.ANY/cmask=1/
encodes ' config=0x1cd msr=0x3f6 ldlat=0x80 ' --events $big SLOW_LOADS
encodes ' config=0x81d0 alone=1 ' --events $big LOADS.ALONE
encodes ' config=0x1b7 msr=0x1a6 offcore_rsp=0x3fbc000001 or=0x1bb:0x1a7 modifiers=u ' \
    --events $big OFFCORE:request=A:response=B:u
encodes ' config=0x1b7 msr=0x1a6 offcore_rsp=0x7 or=0x1bb:0x1a7 ' --events $big OFFCORE/offcore_rsp=7/
refuses 'it is a template' --events $big OFFCORE
refuses 'MSR 0xc0000080, which is not on the allow-list \(.*big_core.json:[0-9]+\)' --events $big FORBIDDEN
refuses 'event=0x1c0 does not fit' --events $big TOO_WIDE
refuses 'its UMask "one" is not a number' --events $big NOT_A_NUMBER
refuses 'cannot be sampled precisely' --events $big RETURNS:p
refuses 'nearest: RETURNS' --events $big RETRUNS

# Intel's mapfile.
encodes 'source=.*big_core.json' --events $data/intel --pmu GenuineIntel-6-55-4 TAKEN
refuses 'gives .*gone_core.json for GenuineIntel-6-55-7, but it is not there' \
    --events $data/intel --pmu GenuineIntel-6-55-7 TAKEN
refuses 'no row of core events for GenuineIntel-6-5' --events $data/intel --pmu GenuineIntel-6-5 TAKEN
encodes '^TAKEN cpu_core config=0x20c4 ' --events $data/intel --pmu intel-hybrid TAKEN
expect_out '^TAKEN cpu_atom config=0xc0c4 '
encodes ' cpu_atom config=0x1b7 msr=0x1a6 offcore_rsp=0x10001 or=0x2b7:0x1a7 ' \
    --events $data/intel/MIX/events OFFCORE.READS
refuses 'defines it, but not for this PMU' --events $data/intel --pmu intel-hybrid cpu_atom/LARGE_ONLY/

# Linux's dialect.
encodes '^wide.code cpu config=0x1000004cf vendor=amd ' --events $data/linux/x86/amdzen3/core.json wide.code
encodes '^cycles cpu config=0xc1 .*core.json$' --events $data/linux/x86/amdzen3 cycles cpu/cycles/
expect_out '^cpu/cycles/ cpu config=0xc1 .*core.json$'
encodes ' config=0x129 ' --events $data/linux/x86 --pmu AuthenticAMD-25-21-0 lookups
expect_err 'skipping L3PMC: it is not a core PMU'
refuses 'belongs to L3PMC' --events $data/linux/x86/amdzen3 l3_only
refuses 'it is a metric' --events $data/linux/x86/amdzen3 ratio
refuses 'gives .*amdzen4 for AuthenticAMD-25-11-0' --events $data/linux/x86 --pmu amd-zen4 lookups
encodes '^TAKEN cpu_core config=0x1000000c0c4 ' --events $data/linux/x86/hybrid TAKEN CLOCKS
expect_out '^TAKEN cpu_atom config=0xc0c4 '
expect_out '^CLOCKS cpu_core config=0x200 fixed=1 '
encodes ' armv8_pmuv3 config=0x22 .*big/own.json' --events $data/linux/arm64/arm/big BR_MIS_PRED_RETIRED
refuses 'ArchStdEvent DANGLING is in no loaded file' --events $data/linux/arm64/arm/big DANGLING
encodes '^OWN_LOADS armv8_pmuv3 config=0x70 ' --events $data/linux --pmu 0x414fd0b1 OWN_LOADS INST_RETIRED
expect_out '^INST_RETIRED .*config=0x8 .*common-and-microarch.json'
encodes ' config=0x8000000000000005 sbi=firmware ' --events $data/linux/riscv/vendor/core FW_SET_TIMER
encodes ' config=0x2000001 sbi=raw ' --events $data/linux/riscv --pmu 0x489-0x8000000000000108-0x9a WIDE_SELECTOR

# Arm's dialect.
encodes '^own_loads armv8_cortex_a53 config=0x6 ' --events $data/arm own_loads WIDE LOADS_AS_PRINTED
expect_out '^own_loads armv8_cortex_a76 config=0x70 '
expect_out '^WIDE armv8_cortex_a76 config=0x4000 '
expect_out '^LOADS_AS_PRINTED armv8_cortex_a53 config=0x6 '
expect_equal 'four matches' "$(wc -l <"$out")" 4
refuses 'gives no code' --events $data/arm NO_CODE
encodes '^rc0 armv8_cortex_a53 config=0xc0 ' --events $data/arm/cortex-a53.json --all

# The last file wins, and says so.
echo '[{"EventName": "TAKEN", "EventCode": "0xc5"}]' >"$scratch/mine.json"
encodes ' config=0xc5 .*mine.json' --events $big --events "$scratch/mine.json" TAKEN
expect_err 'big_core.json defines it differently'

# Files as editors save them.
all_of() { "$pmutool" encode --events "$1" --all 2>/dev/null | sed 's/ source=.*//' | tr '[:upper:]' '[:lower:]'; }
{ printf '\xef\xbb\xbf' && sed 's/$/\r/' $big; } >"$scratch/windows.json"
tr '[:upper:]' '[:lower:]' <$big >"$scratch/lower.json"
sed 's/{"EventName": \("[^"]*"\), \("EventCode": "[^"]*"\)/{"x": [{"EventCode": 1}], \2, "Event\\u004eame": \1/' \
    $big >"$scratch/reordered.json"
iconv -t UTF-16 $big >"$scratch/wide.json"
for variant in windows lower reordered wide; do
    subject=$variant.json
    expect_equal 'means the same' "$(all_of "$scratch/$variant.json")" "$(all_of $big)"
done
expect_equal 'which is not nothing' "$(all_of $big | wc -l)" 14

# Files that cannot be used.
printf '[\n  {"EventName": "A" "EventCode": "1"}]' >"$scratch/comma.json"
refuses "comma.json:2:21: broken JSON: expected ',' or '}'" --events "$scratch/comma.json" A
head -n 5 $big >"$scratch/cut.json"
refuses 'cut.json:6:1: broken JSON: the file ends too early' --events "$scratch/cut.json" TAKEN
head -c 100000 /dev/zero | tr '\0' '[' >"$scratch/deep.json"
refuses 'deep.json:1:65: .*limit of 64' --events "$scratch/deep.json" A
truncate -s 65M "$scratch/huge.json"
refuses 'huge.json is larger than the limit of 64 MB' --events "$scratch/huge.json" A
refuses 'holds no events' --events $data/linux/x86/amdzen3/metricgroups.json A
refuses 'cannot read .*absent.json: No such file' --events "$scratch/absent.json" A
printf '%s' '[{"EventName": "A\nok 1 forged", "EventCode": "1"}]' >"$scratch/forged.json"
run "$pmutool" encode --events "$scratch/forged.json" --all
expect_err '^pmutool: A\?ok\?1\?forged: .*not one word'

# Files and CPUs that are not quite the usual ones.
echo '[{"EventCode": "0x100F0", "EventName": "PM_CYC"}]' >"$scratch/power.json"
refuses "PM_CYC: .*IBM's POWER" --events "$scratch/power.json" PM_CYC
encodes '^cycles cpu config=0x76 vendor=amd' --pmu HygonGenuine-24-0-1 cycles
cp -r "$data/intel" "$scratch/reordered"
awk -F , -v OFS=, '{ print $4, $3, $7, $6, $5, $2, $1 }' <(tr -d '\r' <"$data/intel/mapfile.csv") \
    >"$scratch/reordered/mapfile.csv"
run "$pmutool" encode --events "$scratch/reordered" --all
expect_out cpu_atom
expect "the order of a mapfile's columns does not matter" diff <(sed 's/ source=.*//' "$out") \
    <("$pmutool" encode --events "$data/intel" --all 2>/dev/null | sed 's/ source=.*//')
run "$pmutool" encode --events $'no\e[2Jfile' cycles
expect_no_err $'\e'

# Searching, and decoding.
cat >"$scratch/branches.json" <<'END'
[{"EventName": "BR.TAKEN", "EventCode": "0xc4", "UMask": "0x20", "CounterMask": "0", "Counter": "0,1"},
 {"EventName": "BR.COND", "EventCode": "0xc4", "UMask": "0x01", "CounterMask": "0", "Counter": "0,1"},
 {"EventName": "UOPS.NONE_TAKEN", "EventCode": "0xc2", "UMask": "0x02", "CounterMask": "1", "Invert": "1"}]
END
branches=(--events "$scratch/branches.json")
finds() {
    run "$pmutool" events "${branches[@]}" "${@:2}"
    expect_equal "lists $1" "$(cut -d ' ' -f 1 "$out" | xargs)" "$1"
}
finds 'BR.TAKEN UOPS.NONE_TAKEN' taken
finds BR.TAKEN taken br
finds 'BR.TAKEN BR.COND' 'br.*'
finds '' nothing
expect_status 1
run "$pmutool" decode "${branches[@]}" r5101c4 0x18002c2
expect_out '^r5101c4 cpu config=0x1c4 terms=event=0xc4,umask=0x1 control=USR,INT,EN vendor=intel names=BR.COND$'
expect_out '^0x18002c2 .*terms=event=0xc2,umask=0x2,inv=0x1,cmask=0x1 .*names=UOPS.NONE_TAKEN$'
run "$pmutool" decode --pmu amd 0x100004000c0 0x10000008e 0x8000000000000000
expect_out 'config=0xc0 .*control=EN,GuestOnly .*names=instructions$'
expect_out 'terms=event=0x18e '
expect_out 'other_bits=0x8000000000000000'
run "$pmutool" decode --pmu arm 0x88000011
expect_out 'config=0x11 terms=event=0x11 control=P,NSH .*names=cycles$'
run "$pmutool" decode cycles
expect_status 2
