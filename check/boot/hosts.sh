#!/bin/bash
# Short runs under Debian stable's KVM and above TF-A. `make hosts` has the whole table.
. "$(dirname "$0")/../lib.sh"
. check/driver/hosts.sh

expect_healthy --host kvm samples=10 \
    run=probe,registers.reset_value,count.instructions,overflow.shortened,filter.general,skid.branches,multiplex.guest
expect_out '^# platform .* KVM 6\.12\.[0-9]+ on modelled amd-zen4'
expect_err "KVM answered [1-9][0-9]{2,} accesses"
expect_case skid.branches pass
expect_case overflow.shortened known
expect_case multiplex.guest known

expect_healthy --arch aarch64 --host kvm samples=10 \
    run=probe,count.instructions,overflow.shortened,control.user_access,filter.general,skid.instructions
expect_out '^# platform .* KVM 6\.12\.[0-9]+ on modelled arm-brbe'
expect_err "KVM answered [1-9][0-9]{2,} accesses"
expect_case skid.instructions pass
expect_case overflow.shortened pass
expect_case control.user_access known

expect_healthy --firmware tf-a run=probe,firmware
expect_case firmware.el3_leak known
expect_healthy --firmware tf-a run=probe,firmware -- -cpu cortex-a57
expect_case firmware.el3_leak report
