#!/bin/bash
# The runner with real QEMUs: its default run, its reports, and the ways in which a boot can fail.
. "$(dirname "$0")/../lib.sh"

log=$scratch/default.log

run env -C / "$root/run-qemu.sh" --no-install --log "$log"
expect_err 'the PMU is modelled \(intel-skylake\), because |through KVM, because '
if contains "$err" modelled; then
    expect_status 0
    expect_err 'Skid in events, modelled'
fi
expect_no_out $'[\r\e]'
expect_equal "prints nothing but the KTAP" "$(sed -n '1p;$p' "$out" | cut -d : -f 1 | xargs)" \
    '# pmutest begin # pmutest end'

if [[ -d /usr/share/lava-common ]]; then
    run /usr/bin/python3 -c 'import sys, yaml, lava_common.schemas
lava_common.schemas.validate(yaml.safe_load(open(sys.argv[1])), strict=True)' docs/examples/lava.yaml
    expect_status 0
fi

# LAVA and pmutool read the same verdicts from that log.
"$pmutool" report --json "$log" | jq -r '.boots[].cases[] | [.name,
    {pass: "pass", report: "pass", xpass: "pass", skip: "skip", known: "skip"}[.verdict] // "fail"] | @tsv' \
    >"$scratch/verdicts"
run check/driver/lava.py docs/examples/lava.yaml "$log"
expect_status 0
expect "LAVA records every case" diff "$scratch/verdicts" "$out"
expect_equal "names stay unique in LAVA's spelling" \
    "$(cut -f 1 "$out" | tr -c '[:alnum:]\n' _ | sort -f | uniq -di)" ''

boot --pmu qemu --firmware u-boot --log "$log"
expect_status 4
expect_err '^NOTHING TESTED: .*PMU'
run check/driver/lava.py docs/examples/lava.yaml "$log"
expect "a machine with no PMU never completes a LAVA job" equal "$status" 1

echo '[{"EventName": "MY_CYCLES", "EventCode": "0x11"}]' >"$scratch/my, events.json"
boot --arch aarch64 --pmu qemu --events "$scratch/my, events.json" event=MY_CYCLES run=stat
expect_status 0
expect_out 'MY_CYCLES .*config=0x11 .*source=/events/1/'

boot --arch aarch64 --pmu qemu sampels=3
expect_status 2
expect_err 'sampels.*samples'

boot --pmu qemu -- -no-such-flag
expect_status 2
expect_err 'no-such-flag: invalid option'

# A firmware of one page, whose reset vector is: lidt [cs:0] (a limit of 0); int3.
{ head -c 65520 /dev/zero && printf '\x2e\x0f\x01\x1e\x00\x00\xcc' && head -c 9 /dev/zero; } \
    >"$scratch/triple-fault.rom"
boot --pmu qemu --firmware "$scratch/triple-fault.rom"
expect_status 3
expect_err 'a triple fault reset the machine, before the image printed anything'

boot --pmu qemu --timeout 1 -- -S
expect_status 3
expect_err 'hang: timed out after 1 s'

./run-qemu.sh --no-install --arch aarch64 --pmu qemu --firmware u-boot run=probe label=other \
    >"$scratch/other" 2>&1 &
boot --arch aarch64 --pmu qemu --firmware u-boot run=probe 'label=this one'
expect_status 0
expect_out '^# platform label this one$'
wait $!
expect_equal "a run beside it passes too" $? 0
expect "and keeps its own options" contains "$scratch/other" '^# platform label other$'
