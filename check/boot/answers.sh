#!/bin/bash
# The advised margin, determinism, validating an event file, and soak.
. "$(dirname "$0")/../lib.sh"

on() {
    boot --firmware none --pmu "$@"
}

for profile in intel-skylake amd-zen4 arm-brbe; do
    on $profile run=stop.advised_margin
    expect_err 'margin'
    margin=$(measure stop.branches.advised_margin)
    on $profile run=stop.branches margin="$margin" samples=1000
    expect_measure stop.branches.exact 1000
done

on intel-skylake --skid 30 --model freeze-delay=4 run=stop.advised_margin
expect_measure stop.instructions.advised_margin 32
expect_measure stop.instructions.excess.hardware 4
expect_measure stop.instructions.excess.interrupt 26
expect_measure stop.instructions.excess.handler 7

# rr's event: conditional branches in user mode.
on intel-skylake --skid 8 run=stop.events,precise.skid_events,precise.skid_branches event=r5101c4:u samples=50
expect_status 0
expect_measure stop.r5101c4_u.exact 50
expect_measure skid.r5101c4_u.precise.max "$(measure skid.branches.precise.max)"

on intel-skylake run=determinism
for event in instructions branches conditional_branches; do
    expect_measure determinism.$event.findings 0
done
expect_err 'can trust conditional branches'
on amd-zen2 --noise 1 run=determinism
expect_status 0
expect_measure determinism.conditional_branches.locked.excess 0.02 0.12
expect_err 'SpecLockMap: set bit 54 of MSR 0xC0011020'
on intel-hybrid --noise 1 run=determinism.instructions
expect_measure cpu_atom/determinism.instructions.system_calls.excess 1
expect_no_out 'cpu_core/determinism.instructions.system_calls'

# More events than any list holds. The model has the first three, and lacks the fourth.
{
    event() { echo "{\"EventName\": \"$1\", \"EventCode\": \"$2\", \"UMask\": \"$3\"},"; }
    echo '['
    event BR_INST_RETIRED.NEAR_CALL 0xc4 2
    event BR_INST_RETIRED.FAR_BRANCH 0xc4 0x40
    event CYCLES.SOME 0x3c 0
    event BR_INST_RETIRED.INDIRECT 0xc4 0x80
    for ((number = 0; number < 300; number++)); do
        event "NOTHING.N$number" 0x77 $((number % 256))
    done
    echo '{"EventName": "BAD.MSR", "EventCode": "1", "MSRIndex": "0x1a0", "MSRValue": "1"}]'
} >"$scratch/events.json"
events=(intel-skylake --events "$scratch/events.json")
on "${events[@]}" run=validate
expect_case validate.events pass
expect_equal "the outcomes" \
    "$(for kind in exact zero wrong moving silent refused; do measure validate.$kind; done | xargs)" \
    '1 1 0 1 301 1'
on "${events[@]}" run=stat 'event=NOTHING.*' 'event=br_inst_retired.n*:u' iterations=100
expect_status 0
expect_measure stat.mixed.nothing_n299 0
expect_measure stat.mixed.br_inst_retired_near_call_u.user 300
on "${events[@]}" --defect intel-umask-ignored run=validate,stat 'event=BR_*'
expect_case validate.events fail
expect_case stat.events fail
on "${events[@]}" run=validate 'event=NO_SUCH.*'
expect_status 2

on intel-skylake run=skid.instructions samples=20 repeat=5
expect_status 0
expect_measure skid.instructions.irq_soak.samples 100
expect_equal "prints the case once" "$(grep -c '# case ' "$out")" 1
on intel-skylake --defect x86-seldom-lost-pmi run=skid.instructions duration=60 repeat=100
expect_status 1
expect_out 'rule overflow_interrupts'
read -ra rerun < <(sed -n 's/^ *# rerun //p' "$out")
on intel-skylake --defect x86-seldom-lost-pmi "${rerun[@]}"
expect_case skid.instructions fail
on intel-skylake --defect x86-seldom-lost-pmi run=skid.instructions repeat=1
expect_case skid.instructions pass
