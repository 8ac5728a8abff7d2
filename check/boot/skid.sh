#!/bin/bash
# The image reads back the skid that the model was given, by every route.
. "$(dirname "$0")/../lib.sh"

# U-Boot starts sooner than OVMF, and nothing here depends on the firmware.
quick() { boot --firmware u-boot "$@"; }

for profile in intel-skylake amd-zen2 amd-zen4; do
    for skid in 0 7 133 10000; do
        quick --pmu "$profile" --skid "$skid" run=skid.instructions samples=50
        expect_status 0
        expect_measure skid.instructions.irq.p50 "$skid"
        expect_measure skid.instructions.nmi.p50 "$skid"
        expect_measure skid.instructions.irq.disturbed 0
    done
done

quick --pmu amd-zen4 --skid 5-60 run=skid.instructions,skid.cycles max-skid=59
expect_status 1
expect_measure skid.instructions.irq.min 5
expect_measure skid.instructions.irq.max 60
expect_out 'expected a skid of at most 59 \(max-skid=\), measured 60'
expect_case skid.cycles pass
expect_out '# \| +5-9 +[0-9]+ \*+$'

reported_histogram() {
    awk -v name="$1" '$2 == "histogram" && $3 == name { for (at = 4; at <= NF; at++) print $at }' "$out"
}

# On Arm an NMI is an IRQ too, and its samples follow.
logged_histogram() {
    sed -n "s/.* route=$1 skid=\([0-9]*\) .*/\1/p" "$scratch/model.log" | head -n 500 | sort -n |
        uniq -c | awk '{ print $2 ":" $1 }'
}

for profile in intel-skylake arm-brbe; do
    for skid in 9 0-200 tail:3-40:20000; do
        quick --pmu "$profile" --skid "$skid" --model "log=$scratch/model.log" run=skid.instructions
        expect_measure skid.instructions.irq.samples 500
        expect "reports the histogram that the model logged" \
            diff <(reported_histogram skid.instructions.irq) <(logged_histogram irq)
    done
done

# Legacy freezing, streamlined freezing and Arm's, with the other comparisons on the same boots.
for profile in intel-haswell intel-sapphirerapids arm-brbe; do
    quick --pmu "$profile" --skid 30 --model freeze-delay=11 run=skid
    expect_status 0
    expect_measure skid.instructions.freeze.min 11
    expect_measure skid.instructions.freeze.max 11
    expect_measure skid.cycles.irq.p50 30
    expect_measure skid.branches.irq.p50 6
    expect_measure skid.branches.irq.median_instructions 30
    for variant in branchy divide cachemiss serialising ctr1 period128 period10000 user; do
        expect_measure "skid.instructions.irq.$variant.p50" 30
    done
    expect_measure skid.entry.instructions 1 10
    expect_measure skid.instructions.irq.entry "$(measure skid.entry.instructions)"
    expect_measure skid.branches.irq.entry "$(measure skid.entry.branches)"
    # 30 of about 100 user instructions between two crossings.
    expect_measure skid.instructions.irq.boundary.in_kernel 10 50
done

quick --pmu intel-skylake --skid 10 run=skid.events,skid.user event=ref-cycles
expect_status 0
expect_measure skid.ref_cycles.irq.samples 500
expect_measure skid.ref_cycles.irq.user.samples 100

quick --pmu intel-skylake period=0
expect_status 2
expect_out "option 'period=0' needs a whole number from 1"
quick --pmu intel-haswell period=100
expect_status 2
expect_out 'period=100 is below 128, the shortest that is safe'
expect_no_out '# case'
quick --pmu amd-zen2 period=0x1000000000000
expect_status 2
expect_out 'is too wide for PERF_CTR0'
