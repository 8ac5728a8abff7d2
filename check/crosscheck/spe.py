#!/usr/bin/env python3
"""Judges the SPE buffer that spe.c printed: by the loop, and by perf's own decoder.

usage: check/crosscheck/spe.py LOG SCRATCH-FOLDER

Prints measures, as the booted Linux does.
"""

import re
import struct
import subprocess
import sys
from pathlib import Path

Record = dict[str, int]

# From tools/lib/perf/include/perf/event.h and tools/perf/util/auxtrace.h in Linux.
HEADER_ATTR, AUXTRACE_INFO, AUXTRACE = 64, 70, 71
AUXTRACE_ARM_SPE = 4
ATTR_SIZE = 64
PMU_TYPE = 9  # any that is not fixed

CLASSES = {"OTHER": 0, "LD": 1, "ST": 1, "B": 2}
BRANCH = CLASSES["B"]
EVENTS = {"EXCEPTION-GEN": 0, "RETIRED": 1, "L1D-ACCESS": 2, "L1D-REFILL": 3, "TLB-ACCESS": 4,
          "TLB-REFILL": 5, "NOT-TAKEN": 6, "MISPRED": 7, "LLC-ACCESS": 8, "LLC-REFILL": 9}
SUBCLASS_BITS = {"ST": 1, "COND": 1, "COND-SELECT": 1, "IND": 2}
ADDRESSES = {"PC": "pc", "TGT": "target", "VA": "data", "PA": "physical"}
LATENCIES = {"TOT": "latency", "ISSUE": "issue-latency", "XLAT": "translation-latency"}


def perf_record(kind: int, body: bytes) -> bytes:
    return struct.pack("<IHH", kind, 0, 8 + len(body)) + body


def perf_data(buffer: bytes) -> bytes:
    """The least that perf takes for a recording, in the format that it writes to a pipe."""
    buffer += bytes(-len(buffer) % 8)
    attr = struct.pack("<II", PMU_TYPE, ATTR_SIZE).ljust(ATTR_SIZE, b"\0")
    return (b"PERFILE2" + struct.pack("<Q", 16)
            + perf_record(HEADER_ATTR, attr + struct.pack("<Q", 1))
            + perf_record(AUXTRACE_INFO, struct.pack("<IIQQ", AUXTRACE_ARM_SPE, 0, PMU_TYPE, 0))
            + perf_record(AUXTRACE, struct.pack("<QQQIiiI", len(buffer), 0, 0, 0, 1, -1, 0))
            + buffer)


def take_packet(record: Record, name: str, words: list[str]) -> None:
    if name in ADDRESSES:
        record[ADDRESSES[name]] = int(words[0], 16) % 2**56
        if name == "PC":
            record["el"] = int(words[1].removeprefix("el"))
    elif name in CLASSES:
        record["class"] = CLASSES[name]
        record["subclass"] = sum(SUBCLASS_BITS.get(word, 0) for word in [name, *words])
    elif name == "LAT":
        record[LATENCIES[words[1]]] = int(words[0])
    elif name == "EV":
        record["events"] = sum(1 << EVENTS[word] for word in words)
    elif name == "DATA-SOURCE":
        record["source"] = int(words[0])
    elif name == "TS":
        record["timestamp"] = int(words[0])
    elif name not in ("PAD", "END"):
        sys.exit(f"perf printed a packet that is not known here: {name} {' '.join(words)}")


def records_by_perf(buffer: bytes) -> list[Record]:
    dump = subprocess.run(["perf", "report", "-D", "-i", "-"], input=perf_data(buffer),
                          capture_output=True, check=True).stdout.decode(errors="replace")
    records: list[Record] = [{}]
    for packet in re.findall(r"^\.  [0-9a-f]{8}: (?: [0-9a-f]{2})+ +(\S.*)$",
                             dump.partition("ARM SPE data")[2], re.MULTILINE):
        name, *words = packet.split()
        take_packet(records[-1], name, words)
        if name in ("END", "TS"):
            records.append({})
    return records[:-1]


def records_by_pmutool(file: Path) -> list[Record]:
    lines = subprocess.run(["build/host/pmutool", "spe", file], stdout=subprocess.PIPE, check=True,
                           text=True).stdout.splitlines()
    return [{name: int(value, 0) for name, value in re.findall(r"(\S+)=(\S+)", line)}
            for line in lines]


def describes(record: Record, branches: set[tuple[int, ...]]) -> bool:
    if record["class"] == BRANCH and not record["events"] >> EVENTS["NOT-TAKEN"] & 1:
        return (record["pc"], record["target"]) in branches
    return all(record["pc"] != branch[0] for branch in branches)


def main() -> None:
    log, file = Path(sys.argv[1]).read_text(errors="replace"), Path(sys.argv[2], "spe.bin")

    def printed(kind: str) -> list[str]:
        return re.findall(rf"^# spe {kind} ([0-9a-f ]+)$", log, re.MULTILINE)

    instructions = {int(address, 16) for address in printed("instruction")}
    branches = {tuple(int(word, 16) for word in line.split()) for line in printed("branch")}
    file.write_bytes(bytes.fromhex("".join(printed("bytes"))))
    ours, theirs = records_by_pmutool(file), records_by_perf(file.read_bytes())
    inside = [record for record in ours if record["pc"] in instructions and record["el"] == 0]
    for name, value in {"samples": len(ours),
                        "in_workload": len(inside),
                        "described": sum(describes(record, branches) for record in inside),
                        "read_by_perf": len(theirs),
                        "read_alike": sum(a == b for a, b in zip(ours, theirs))}.items():
        print(f"# measure spe.{name} {value} records")


if __name__ == "__main__":
    main()
