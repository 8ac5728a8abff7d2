#!/bin/bash
# A failure is a bug report, and a new case needs no edit but its own file.
. "$(dirname "$0")/../lib.sh"

machine=(--pmu intel-skylake --firmware none)

boot "${machine[@]}" --defect kvm-lvtpc-not-masked run='overflow.lvtpc*' period=0x500 label=x
expect_status 1
expect_out '# rule pmi_masks_lvtpc A PMI sets the mask bit'
expect_out '# source Intel SDM vol. 3 .*10\.5\.1'
expect_no_out '# source AMD|# source Linux'
expect_out '# platform seed 1$'
expect_out '# platform registers cpu: CPUID\.A\.0=7300404:'
read -ra rerun < <(sed -n 's/^ *# rerun //p' "$out")
expect_equal "the rerun line" "${rerun[*]}" 'run=overflow.lvtpc_after_pmi period=1280'
boot "${machine[@]}" --defect kvm-lvtpc-not-masked "${rerun[@]}"
expect_case overflow.lvtpc_after_pmi fail
boot "${machine[@]}" --defect kvm-lvtpc-not-masked "${rerun[@]}" known=overflow:pmi_masks_lvtpc
expect_case overflow.lvtpc_after_pmi known
boot "${machine[@]}" --defect kvm-lvtpc-not-masked "${rerun[@]}" known=overflow:counters_count
expect_case overflow.lvtpc_after_pmi fail

run "$pmutool" explain cpu_core/overflow.lvtpc_after_pmi
expect_out '^### pmi_masks_lvtpc$'
expect_out '^- AMD: Linux .*lapic.c.*\(second-hand\)$'
run "$pmutool" explain overflow_interrupts
expect_out '^Checked by: .*skid\.cycles'
run "$pmutool" explain overflow_interupts
expect_status 2
expect_err 'the nearest is overflow_interrupts'

run "$pmutool" explain errata
expect_out '^\| AMD 1292: .* \| family 19h, models 00h to 0Fh \| Excuses 2 extra'

boot "${machine[@]}" help
missing=$(sed -n 's/^\(# \(| \)\?\)\?  *\([a-z][a-z-]*\)[= ].*/\3/p' "$out" | while read -r option; do
    grep -q "^|.*\`${option}[=\`]" docs/options.md || echo "$option"
done)
expect_equal "the options that docs/options.md lacks" "$missing" ''

tree=$scratch/tree
mkdir "$tree"
git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$tree"
mkdir "$tree/tests/brand_new"
# shellcheck disable=SC2016 # the marks of a block of code
sed -n '/^```c$/,/^```$/{/^```/d;p}' docs/internals/architecture.md >"$tree/tests/brand_new/example.c"
cat >"$tree/tests/brand_new/cases.c" <<'END'
#include "tests/framework/case.h"

RULE(arm_alone, "A promise of Arm's.", "Nothing.", SPEC(ARM, "nowhere"));

CASE(novel, failing, "always fails")
{
    case_rule(counters_count);
    case_fail("expected nothing");
}

CASE(novel, empty, "checks nothing")
{
}

CASE(novel, ruleless, "names no rule")
{
    expect(pmu->present, "expected a counter");
}

CASE(novel, endless, "never ends")
{
    for (;;)
        case_keep_alive();
}

CASE(novel, foreign, "breaks a rule of another PMU's")
{
    expect_rule(arm_alone, !pmu->present, "expected no counter");
}
END
in_tree() {
    run env -u PMUTEST_BUILD "$tree/run-qemu.sh" --no-install "${machine[@]}" "$@"
}

in_tree skip='*.endless,*.empty,*.ruleless,skid,stop,explore,branch,precise,multiplex,overflow'
expect_status 1
expect_case novel.failing fail
expect_case novel.foreign report
expect_case example.branches pass
in_tree run=novel.empty,novel.ruleless,novel.endless case-timeout=1
expect_status 3
expect_out 'novel.endless # ERROR .*case-timeout='
expect_out 'novel.empty # ERROR it checked nothing'
expect_out 'novel.ruleless # ERROR it makes a check before it names a rule'
run "$tree/build/host/pmutool" explain novel.foreign
expect_out "^A promise of Arm's"
