#!/bin/bash
# What a guest of KVM sees on a recent Xeon: PEBS is either hidden or without its baseline.
. "$(dirname "$0")/../lib.sh"

boot --firmware none --pmu kvm-intel run=probe.reset,precise samples=5
expect_status 0
expect_measure probe.fixed.counters 3
expect_out 'precise.records # SKIP the hypervisor hides PEBS'

boot --firmware none --pmu kvm-intel --model migratable=off run=precise samples=5
expect_status 0
expect_case precise.records pass

boot --firmware none --pmu kvm-intel run=control.freeze,skid.freeze
expect_status 0
expect_case control.freeze known
expect_case skid.freeze known
