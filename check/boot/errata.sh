#!/bin/bash
# A documented erratum is a known result on its own CPU only; a hypervisor's event filter is named.
. "$(dirname "$0")/../lib.sh"

quick() { boot --firmware none "$@"; }

# The noisy Cortex-A53 overcounts, and its neighbour does not.
boot --pmu arm-biglittle --noise 1 run=count.instructions,count.traps
expect_status 0
expect_out 'armv8_cortex_a53/count.instructions # XFAIL Cortex-A53 855827'
expect_case armv8_cortex_a53/count.traps known
expect_case armv8_cortex_a76/count.instructions pass

boot --pmu arm-biglittle --noise 1 run=count.instructions strict
expect_status 1

# An erratum that adds counts does not explain missing ones.
quick --pmu amd-zen2 --defect x86-undercount run=count.instructions
expect_case count.instructions fail

# Milan's erratum is rare and on every counter, which a host's SMM work stands in for here.
milan=(-- -cpu "EPYC-Milan,hypervisor=off,check=off")
quick --pmu amd-zen2 --defect kvm-host-smm-counted run=count.long "${milan[@]}"
expect_out '^ *# known: counter 0: .* more from PERF_CTR0'
# It explains neither a count that is always high, nor one counter alone, nor the exempt counter.
expect_out '^ *# counter 2: .* more from PERF_CTR2'
quick --pmu amd-zen2 --defect x86-overcount run=count.instructions,count.long "${milan[@]}"
expect_case count.instructions fail
quick --pmu amd-zen2 --defect x86-rare-overcount run=count.long "${milan[@]}"
expect_case count.long fail

# A row holds only under its own conditions.
quick --pmu amd-zen2 run=probe.reset "${milan[@]}"
expect_out 'allowing for AMD 1292'
expect_no_out 'allowing for AMD: VMRUN'
quick --pmu amd-zen2 run=probe.reset -- -cpu Dhyana,check=off
expect_out 'allowing for Hygon'
expect_out 'allowing for AMD: VMRUN'
quick --pmu amd-zen2 run=probe.reset -- -cpu EPYC-Milan,model=0x21,check=off
expect_out 'allowing for AMD Zen 3 clients'
quick --pmu intel-hybrid run=probe.reset
expect_equal "only the Atom core has SRF7" "$(grep -c 'allowing for Intel SRF7' "$out")" 1
quick --pmu amd-zen4 --defect amd-zen4-status-reserved run=registers.global_status -- \
    -cpu EPYC-Genoa,stepping=1,hypervisor=off,ucode-rev=0x0a101116,check=off
expect_case registers.global_status known
quick --pmu amd-zen4 --defect amd-zen4-status-reserved run=registers.global_status -- \
    -cpu EPYC-Genoa,stepping=1,hypervisor=off,ucode-rev=0x0a10113e,check=off
expect_case registers.global_status fail

quick --pmu intel-haswell run=probe,count,control,overflow -- -cpu Nehalem,check=off
expect_status 0
expect_out 'note allowing for Intel AAK100'
expect_out 'note allowing for Intel AAK155'
expect_case control.reprogram pass

quick --pmu amd-zen4 --model deny=0xc0+0xc3 run=probe,overflow
expect_status 1
expect_measure probe.events.filtered 2
expect_out 'expected instructions, which is advertised.*PERF_CTL0=0x4300c0.*hypervisor filters it out'
expect_out 'expected branch-misses, which is advertised'
expect_case overflow.interrupt_general pass

boot --pmu arm-brbe --model deny=0x8+0x21 run=probe,registers.required_events
expect_out "note not advertised, .*filter: instructions branches$"
expect_out 'expected INST_RETIRED, unless a hypervisor filters it out'
