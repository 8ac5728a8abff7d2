#!/bin/bash
# Each way in which silicon is slower than an emulator leaves the figures and the verdicts right.
. "$(dirname "$0")/../lib.sh"

quick() { boot --firmware none "$@"; }

# expect_true_skid ENTRY ROUTE...: for a skid of 100 to 120, where a cycle is an instruction.
expect_true_skid() {
    local route name
    expect_status 0
    expect_out 'an interrupt that software raises takes a while'
    for route in "${@:2}"; do
        for name in skid.{instructions,cycles}."$route"; do
            expect_measure "$name.min" 100 120
            expect_measure "$name.max" 100 120
            expect_measure "$name.entry" "$1"
            expect_measure "$name.samples" 100
        done
    done
}

late=(--skid 100-120 --model ipi-delay=0-5000 samples=100)
quick --pmu intel-skylake "${late[@]}"
expect_true_skid 7 irq nmi
quick --pmu intel-haswell --model apic=x2apic "${late[@]}" run=probe,skid,overflow
expect_out 'interrupt: x2APIC'
expect_true_skid 7 irq nmi
quick --pmu arm-brbe "${late[@]}" --model line-delay=0-5000 --model read-lag=0-100 \
    --model flag-delay=0-100 --model write-delay=0-100
expect_true_skid 7 irq
quick --pmu arm-brbe --model line-delay=5000 run=overflow.line_*
expect_status 0
expect_measure overflow.line_flag.stale 1

# The switches do what they say.
quick --pmu intel-skylake --skid 120 --model retire-width=4 run=skid.cycles,count samples=20
expect_status 0
expect_measure skid.cycles.irq.p50 29 31
quick --pmu amd-zen4 run=guest.leak
leak=$(measure guest.leak.into_guest)
quick --pmu amd-zen4 --model traps-retire=on --model vmrun-in-guest=on run=guest samples=20
expect_status 0
expect_measure guest.leak.into_guest "$(awk "BEGIN { print $leak + 2 }")"
quick --pmu arm-brbe --model lost-at-interrupt=50 run=stop.instructions
expect_status 0
expect_measure stop.instructions.one_short 1 30

# Junk in the fine-grained traps, of both kinds.
quick --pmu arm-brbe --model junk=on --model version=v3p9 run=registers,control,filter
expect_status 0
expect_case control.pmuacr pass

# Before PMUv3p5, correct firmware cannot keep the cycle counter out of its first instructions.
quick --pmu arm-brbe --model el3=on --model version=v3p4 --model el3-work=500 run=firmware.el3_leak
expect_status 0
expect_measure firmware.el3_leak.cycle 100

# An interrupt that is still on its way does not reach the next case.
quick --pmu intel-skylake --skid 100000 run=overflow,control.freeze,skid.freeze samples=5
expect_status 0

# Where starting a counter outlasts the period, the period grows, and no sample is made up.
quick --pmu intel-skylake --skid 20 --model exit-cycles=3000 run=skid.cycles samples=20
expect_status 0
expect_out 'starting the counter used up the period'
expect_measure skid.cycles.irq.outside 3 20
expect_measure skid.cycles.irq.max 20

# A lost interrupt's message has the flag as it was.
quick --defect x86-lost-pmi run=overflow.interrupt_general
expect_out 'it was lost: .*IA32_PERF_GLOBAL_STATUS=0x8,'
