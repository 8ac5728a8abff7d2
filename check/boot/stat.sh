#!/bin/bash
# event=, events= and the suite stat. An iteration of the mixed workload has 10 branches, of which
# 9 are taken, 3 conditional, 3 calls and 1 a return.
. "$(dirname "$0")/../lib.sh"

readonly data=check/data/events vendors=${PMUTEST_EVENTS:-../shared/events}

# CONDITIONAL takes counter 0 or 2, and RETURNS and CALLS only 2.
boot --pmu intel-skylake --events $data/intel run=stat,skid.events samples=20 iterations=1000 \
    'workloads=mixed,branchy' 'event={CONDITIONAL,RETURNS},CALLS,taken,LOADS.ALONE' \
    event=INST_RETIRED.ANY event=branches:u
expect_status 0
expect_out 'note event taken on cpu: config=0x20c4 .*source=.*/BIG/events/big_core.json'
expect_out 'note event branches:u on cpu: .*source=generic'
expect_measure stat.mixed.conditional 3000
expect_measure stat.mixed.returns 1000
expect_measure stat.mixed.calls 3000
expect_measure stat.mixed.taken 9000
expect_measure stat.mixed.loads_alone 2000
expect_measure stat.mixed.inst_retired_any 23000
expect_measure stat.mixed.branches_u 0
expect_measure stat.mixed.branches_u.user 10000
expect_measure stat.branchy.taken 3000
expect_out '\| +9,000  taken +9\.00 per iteration'
expect_out 'took 3 passes'
expect_measure skid.taken.irq.samples 20

# Each kind of core gets its own file's encoding.
boot --pmu intel-hybrid --events $data/intel run=stat event=TAKEN,LARGE_ONLY,cpu_atom/instructions/
expect_status 0
expect_measure cpu_core/stat.mixed.taken 90000
expect_measure cpu_atom/stat.mixed.taken 90000
expect_measure cpu_core/stat.mixed.large_only 10000
expect_measure cpu_atom/stat.mixed.cpu_atom_instructions_ 230000
expect_no_out 'cpu_atom/stat.mixed.large_only|cpu_core/stat.mixed.cpu_atom'

boot --pmu arm-biglittle --firmware u-boot --events $data/linux/arm64 run=stat \
    event=OWN_LOADS,INST_RETIRED,r4004
expect_status 0
expect_out 'OWN_LOADS on armv8_cortex_a53: config=0x6 '
expect_out 'OWN_LOADS on armv8_cortex_a76: config=0x70 '
expect_out 'r4004: skipping armv8_cortex_a53'
expect_out 'PMCEID0_EL0 says that this CPU does not implement r4004'
expect_measure armv8_cortex_a53/stat.mixed.own_loads 10000
expect_measure armv8_cortex_a76/stat.mixed.own_loads 10000
expect_measure armv8_cortex_a53/stat.mixed.inst_retired 190000

boot --arch riscv64 run=stat,identify.generic event=instructions,r8000000000000005,r123
expect_status 0
expect_measure stat.mixed.instructions 210000
expect_out 'the SBI says that this CPU does not implement r123'
expect_no_out 'does not implement r8000000000000005'
expect_measure stat.mixed.r8000000000000005 0

# Seven events on six counters. Time is exact here, so the estimates are close.
boot --arch aarch64 --pmu qemu run=stat multiplex event=r8,r8,r8,r8,r8,r8,instructions
expect_status 0
expect_out 'instructions .*scaled from 8[56]%'
expect_measure stat.mixed.instructions 189000 191000
expect_measure stat.mixed.r8_6 189000 191000

boot --pmu intel-skylake --events $data/intel run=stat workloads=none codes=9-1 \
    event=RETRUNS event=FORBIDDEN event=SIXTH_FIXED event=cycles:h 'event={RETURNS,CALLS}' \
    'event={OFFCORE/offcore_rsp=1/,OFFCORE/offcore_rsp=2/}' \
    'event={OFFCORE/offcore_rsp=3/,OFFCORE/offcore_rsp=4/,OFFCORE/offcore_rsp=5/}'
expect_status 2
expect_out "error .*unknown event 'RETRUNS'; nearest: RETURNS"
expect_out 'error .*not on the allow-list'
expect_out 'error event=SIXTH_FIXED: no counter of this machine'
expect_out 'error .*cannot honour the modifier :h'
expect_out 'error the group of 2 events that starts with RETURNS does not fit'
expect_out 'error the group of 3 events that starts with OFFCORE/offcore_rsp=3/ does not fit'
expect_no_out 'error the group .* OFFCORE/offcore_rsp=1/'
expect_out 'error workloads=none matches none of'
expect_out 'error codes=9-1 is not'
expect_no_out '^ *(not )?ok '

echo '[{"EventName": "A",}]' >"$scratch/broken.json"
boot --arch aarch64 --pmu qemu --events "$scratch/broken.json" events=absent.json
expect_status 2
expect_out 'error .*broken.json:1:20: broken JSON'
expect_out 'error .*absent.json: it is on no file system'

# The image comes from no disk at all, and the file from one.
mkdir "$scratch/stick"
echo '[{"EventName": "MINE", "EventCode": "8"}]' >"$scratch/stick/mine.json"
boot --arch aarch64 --pmu qemu run=stat events=mine.json event=MINE -- \
    -drive "if=virtio,format=raw,readonly=on,file=fat:$scratch/stick"
expect_status 0
expect_measure stat.mixed.mine 190000

if [[ -d $vendors/intel-perfmon ]]; then
    boot --pmu intel-skylake --events "$vendors/intel-perfmon" run=stat event=BR_INST_RETIRED.NEAR_TAKEN
    expect_status 0
    expect_out 'source=.*/SKL/events/skylake_core.json'
    expect_measure stat.mixed.br_inst_retired_near_taken 90000
fi
