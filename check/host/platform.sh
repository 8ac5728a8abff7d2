#!/bin/bash
# pmutool platform, on device trees and on folders of ACPI tables.
. "$(dirname "$0")/../lib.sh"
. check/driver/boards.sh

gic='gic: gic { compatible = "arm,gic-400"; interrupt-controller; #interrupt-cells = <3>;
    reg = <0 0x8000000 0 0x1000>, <0 0x8010000 0 0x1000>; };'

describe() {
    arm_tree "$1" "$2"
    run "$pmutool" platform "$scratch/$1.dtb"
}

while read -r compatible keyword; do
    describe "$keyword" "bus { #address-cells = <1>; #size-cells = <1>;
        ranges = <0 0x87e0 0 0x10000000>;
        uart: serial@2000 { compatible = \"vendor,own\", \"$compatible\"; reg = <0x2000 0x100>; }; };"
    expect_out "^[^ ]*/$keyword.dtb console=$keyword,0x87e000002000 cpus=1 psci=smc$"
done <<'END'
fsl,imx6q-uart imx
fsl,imx7ulp-lpuart imx-lpuart
fsl,ls1028a-lpuart lpuart
qcom,geni-debug-uart geni
qcom,msm-uartdm uartdm
renesas,hscif scif
renesas,scif-r9a07g044 rz-scif
amlogic,meson-ao-uart meson
cdns,uart-r1p12 cadence
sifive,uart0 sifive
ti,am654-uart mmio32
END

describe unknown 'uart: serial@0 { compatible = "nvidia,tegra194-tcu"; };'
expect_status 0
expect_out 'console=none unsupported-console=nvidia,tegra194-tcu fallback=firmware'

describe bluetooth 'aliases { serial0 = &port; }; port: serial@1000 { compatible = "qcom,geni-uart";
    reg = <0 0x1000 0 0x100>; bluetooth { compatible = "qcom,wcn3990-bt"; }; };'
expect_out 'console=none fallback'

describe wired "interrupt-parent = <&gic>; $gic
    pmu { compatible = \"arm,armv8-pmuv3\"; interrupts = <1 7 8>; };
    watchdog@3000 { compatible = \"fsl,imx21-wdt\"; reg = <0 0x3000 0 0x10>; };"
expect_out 'irqchip=gicv2 pmu-interrupt=23 psci=smc watchdog=fed$'

describe pic "interrupt-parent = <&gic>; $gic
    pic: pic { compatible = \"marvell,armada-8k-pic\"; interrupt-controller; #interrupt-cells = <1>; };
    pmu { compatible = \"arm,cortex-a72-pmu\"; interrupt-parent = <&pic>; interrupts = <17>; };"
expect_status 0
expect_out 'pmu-interrupt=none pmu-interrupt-behind=marvell,armada-8k-pic'

# The same wake-up unit passes a high level on, and would have to invert a low one.
for level in 4:40 '8:none pmu-interrupt-behind=mediatek,mt6577-sysirq'; do
    describe inverter "interrupt-parent = <&unit>; $gic
        unit: unit { compatible = \"mediatek,mt6577-sysirq\"; interrupt-controller;
            #interrupt-cells = <3>; };
        pmu { compatible = \"arm,cortex-a53-pmu\"; interrupts = <0 8 ${level%%:*}>; };"
    expect_out "pmu-interrupt=${level#*:} psci"
done

describe 'a "broken" one' 'chosen { stdout-path = "/nowhere"; };'
expect_status 1
expect_out '^".*/a \\"broken\\" one.dtb" console=none .* broken="device tree: /nowhere is the stdout'

# acpi_table SIGNATURE BYTE...: with its header and checksum, in $scratch/acpi.
acpi_table() {
    local bytes=() byte sum=0 length=$((35 + $#))
    read -ra bytes < <(printf %s "$1" | od -An -tu1)
    bytes+=("$length" 0 0 0 1 0 {0,0}{,,,,,,,,,,,,} "${@:2}")
    for byte in "${bytes[@]}"; do sum=$((sum + byte)); done
    bytes[9]=$((-sum & 255))
    printf '%b' "$(printf '\\x%02x' "${bytes[@]}")" >"$scratch/acpi/$1"
}

mkdir "$scratch/acpi"
run "$pmutool" platform "$scratch/acpi"
expect_status 2
expect_err 'no ACPI table APIC'
acpi_table APIC 0 0 0 0 0 0 0 0 0 8 0 0 1 0 0 0 0 8 1 2 1 0 0 0
run "$pmutool" platform "$scratch/acpi"
expect_status 0
expect_out 'acpi console=none fallback=com1 cpus=2 irqchip=apic$'

# A 16550 whose Generic Address has this bit width and access size.
while read -r bits access expected; do
    acpi_table SPCR 0 0 0 0 0 "$bits" 0 "$access" 0 0x20 0x51 0xf0 0 0 0 0
    run "$pmutool" platform "$scratch/acpi"
    expect_out "console=$expected cpus"
done <<'END'
32 1 mmio,0xf0512000 stride=4
8 3 mmio32,0xf0512000
16 2 mmio16,0xf0512000
END

echo '/dts-v1/; / { };' >"$scratch/source.dts"
head -c 100 "$scratch/wired.dtb" >"$scratch/cut.dtb"
run "$pmutool" platform "$scratch"/{source.dts,cut.dtb,missing.dtb,wired.dtb}
expect_status 2
expect_err 'source.dts: .*compile it with dtc'
expect_err 'cut.dtb: it claims to be larger'
expect_err 'missing.dtb: No such file'
expect_equal "the good file still has its line" "$(wc -l <"$out")" 1
