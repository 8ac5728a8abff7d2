#!/bin/bash
# The matrix accepts a row only when its defect makes its case fail, against a stand-in for QEMU.
. "$(dirname "$0")/../lib.sh"

export FAKE_QEMU=$scratch PMUTEST_BUILD=$root/build JOBS=1
cat >"$scratch/script" <<'END'
echo '# pmutest begin: version=1 format=1'
printf '  %s\n' '# case big/a.steady' 'ok 1 big/a.steady' '# case big/a.touchy'
case $(<"$FAKE_QEMU/arguments") in
*defect=x86-overcount*) printf '  # %s\n' 'rule exact It counts.' 'read 7 from PMC0' && result='not ok' fail=1 ;;
*defect=x86-undercount*) exit ;;
*) result=ok fail=0 ;;
esac
echo "  $result 2 big/a.touchy"
echo "# pmutest end: pass=$((2 - fail)) fail=$fail known=0 skip=0 error=0 status=$fail"
END

while read -r expected defect rest; do
    echo "$defect intel-skylake a+--qemu=check/driver/fake_qemu.sh $rest" >"$scratch/rows.txt"
    run check/matrix.py "$scratch/rows.txt"
    expect_equal "the row '$defect $rest' exits $expected" "$status" "$expected"
done <<'END'
0 x86-overcount a.touchy:exact read [0-9] from PMC0
1 x86-overcount a.touchy:exact PMC1
1 x86-overcount a.steady .*
1 x86-overcount a.touchy:other .*
1 x86-overcount a.absent .*
1 x86-overcount a.touchy
1 x86-all-dead a.touchy .*
1 x86-undercount a.touchy .*
0 x86-undercount a.touchy stops:cut off
1 x86-undercount a.steady stops:cut off
END
