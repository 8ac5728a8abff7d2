# shellcheck shell=bash disable=SC2154 # check/lib.sh sets $scratch
# Small device trees, for tests of boards.

# arm_tree NAME ROOT-SOURCE: writes $scratch/NAME.dtb, with one CPU and PSCI. The source may
# define the label uart, which is then the console.
arm_tree() {
    local chosen=''
    [[ $2 != *uart:* ]] || chosen='stdout-path = &uart;'
    dtc -q -O dtb -o "$scratch/$1.dtb" - <<END
/dts-v1/;
/ {
    #address-cells = <2>;
    #size-cells = <2>;
    chosen { $chosen };
    cpus {
        #address-cells = <1>;
        #size-cells = <0>;
        cpu@0 { device_type = "cpu"; reg = <0>; };
    };
    psci { compatible = "arm,psci-1.0"; method = "smc"; };
};
/ { $2 };
END
}
