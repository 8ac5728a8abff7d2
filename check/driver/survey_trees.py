#!/usr/bin/env python3
"""Checks `pmutool platform` on real device trees, against a reading that shares no code with it.

usage: survey_trees.py PMUTOOL FOLDER...
"""

import re
import struct
import subprocess
import sys
from pathlib import Path

Nodes = dict[str, dict[str, bytes]]

BEGIN_NODE, END_NODE, PROPERTY, END = 1, 2, 3, 9
LEAST_SHARE = {"arm64": 0.85, "riscv64": 0.95}


def read_tree(blob: bytes) -> Nodes:
    """By path, in which the root is the empty string."""
    at, strings = struct.unpack_from(">2I", blob, 8)
    nodes: Nodes = {}
    path: list[str] = []
    while (token := struct.unpack_from(">I", blob, at)[0]) != END:
        at += 4
        if token == BEGIN_NODE:
            path.append(blob[at:blob.index(0, at)].decode())
            nodes["/".join(path)] = {}
            at = (blob.index(0, at) + 4) & ~3
        elif token == END_NODE:
            path.pop()
        elif token == PROPERTY:
            size, name = struct.unpack_from(">2I", blob, at)
            key = blob[strings + name:blob.index(0, strings + name)].decode()
            nodes["/".join(path)][key] = blob[at + 8:at + 8 + size]
            at = (at + 8 + size + 3) & ~3
    return nodes


def number(data: bytes) -> int:
    return int.from_bytes(data, "big")


def console_address(nodes: Nodes) -> int:
    aliases = nodes.get("/aliases", {})
    chosen = nodes.get("/chosen", {})
    path = chosen.get("stdout-path", b"serial0").decode().strip("\0").split(":")[0]
    path = aliases.get(path, path.encode()).decode().strip("\0")
    if b"simple-framebuffer" in nodes[path]["compatible"]:
        path = aliases["serial0"].decode().strip("\0")

    def width(bus: str, kind: str) -> int:
        return 4 * number(nodes[bus][f"#{kind}-cells"])

    bus = path.rpartition("/")[0]
    address = number(nodes[path]["reg"][:width(bus, "address")])
    while bus:
        parent = bus.rpartition("/")[0]
        inner, outer, size = width(bus, "address"), width(parent, "address"), width(bus, "size")
        for start, target, length in struct.iter_unpack(f"{inner}s{outer}s{size}s",
                                                        nodes[bus]["ranges"]):
            if 0 <= address - number(start) < number(length):
                address += number(target) - number(start)
                break
        bus = parent
    return address + number(nodes[path].get("reg-offset", b""))


def main() -> int:
    files = sorted(file for folder in sys.argv[2:] for file in Path(folder).rglob("*.dtb"))
    lines = subprocess.run([sys.argv[1], "platform", *files], check=False, text=True,
                           stdout=subprocess.PIPE).stdout.splitlines()
    found: dict[str, list[bool]] = {}
    good = bool(files)
    for file, line in zip(files, lines, strict=True):
        nodes = read_tree(file.read_bytes())
        console = re.search(r" console=[^ ,]+,(\S+)", line)
        arch = "riscv64" if "timebase-frequency" in nodes["/cpus"] else "arm64"
        found.setdefault(arch, []).append(bool(console))
        if " broken=" in line or (console and int(console[1], 16) != console_address(nodes)):
            print(f"wrong: {line}")
            good = False
    for arch, results in found.items():
        share = sum(results) / len(results)
        print(f"{arch}: a console in {sum(results)} of {len(results)} trees, {share:.1%}")
        good &= share >= LEAST_SHARE[arch]
    return 0 if good else 1


if __name__ == "__main__":
    sys.exit(main())
