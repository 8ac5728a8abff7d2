#!/bin/bash
# pmutool spe, on packets written by hand from the encodings in perf's arm-spe-pkt-decoder.h.
. "$(dirname "$0")/../lib.sh"

decode() {
    printf '%b' "$1" >"$scratch/buffer"
    run build/host/pmutool spe "$scratch/buffer"
}

pc='\xb0\x78\x56\x34\x12\x00\x00\x00\xa0' # non-secure EL1
load='\x49\x00\x52\x16\x00\x98\x2c\x01\xb2\x10\x20\x00\x00\x00\x00\x00\x5a\x43\x09'
branch='\x4a\x01\x42\x02\xb1\x00\x10\x00\x00\x00\x00\x00\x80'
timestamp='\x71\x01\x01\x00\x00\x00\x00\x00\x00'

decode "$pc$load\\x00\\x00\\x01\\x00$pc$branch$timestamp\\x00\\x00"
expect_status 0
expect "both records are whole, without the tag and the level in an address" diff "$out" - <<'END'
pc=0x12345678 data=0x2010 latency=300 events=0x16 class=1 subclass=0x0 el=1 source=0x9
pc=0x12345678 target=0x1000 events=0x2 class=2 subclass=0x1 el=1 timestamp=257
END

# An extended header with an index that is not known, and an alignment packet.
decode "\\x21\\x99\\x05\\x00\\x21\\x00\\xff\\xff$pc\\x01"
expect_status 0
expect_out '^pc=0x12345678 el=1$'

decode "$pc\\x01$pc\\x49"
expect_status 1
expect_out '^pc=0x12345678 el=1$'
expect_err 'cut off at byte 19$'

decode "$pc\\x08\\x00\\x01"
expect_status 1
expect_err 'byte 9, 0x08, starts no SPE packet'

run build/host/pmutool spe "$scratch/absent"
expect_status 2
expect_err 'absent: No such file'
