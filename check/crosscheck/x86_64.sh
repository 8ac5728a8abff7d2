# shellcheck shell=bash disable=SC2034 # read by run.sh
machine=q35
console=ttyS0
instructions_per_iteration=10
branches_per_iteration=8

describe_profile() {
    local intel='full-width counters, Intel PMU driver'
    precise=pebs stack_depth=32
    case $1 in
    intel-haswell) driver="PEBS fmt2.*Haswell events, 16-deep LBR, $intel" stack_depth=16 ;;
    intel-skylake) driver="PEBS fmt3.*Skylake events, 32-deep LBR, $intel" ;;
    intel-sapphirerapids) driver="PEBS fmt4.*Sapphire Rapids events.* Architectural LBR, 32-deep LBR, $intel" ;;
    intel-hybrid) driver="PEBS fmt4.*Alderlake Hybrid events.* Architectural LBR, 32-deep LBR, $intel" ;;
    intel-pantherlake) driver="Pantherlake Hybrid events, Architectural PEBS,.* 32-deep LBR, $intel" ;;
    amd-zen2) driver='core perfctr, AMD PMU driver' precise=ibs stack_depth=0 ;;
    amd-zen[45]) driver='16-deep LBR, core perfctr, AMD PMU driver' precise=ibs stack_depth=16 ;;
    *) return 1 ;;
    esac
}
