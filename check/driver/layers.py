#!/usr/bin/env python3
"""Checks the layers of a program, and finds its cycles, from what its objects link to.

usage: layers.py OBJECT-FOLDER OBJECT...
"""

import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePath

Graph = dict[str, set[str]]

LARGEST_CYCLE = 3
LARGEST_FOLDER = 25

# A file may use what its row names. The first row that holds the file applies.
LAYERS: list[tuple[str, tuple[str, ...]]] = [
    ("lib", ("lib",)),
    ("arch", ("arch", "lib")),
    ("pmu/events", ("pmu/events", "lib")),
    ("pmu/errata", ("pmu/errata", "lib")),
    ("pmu", ("pmu", "arch", "lib")),
    ("tests/framework", ("tests/framework", "tests/rules", "pmu", "arch", "lib")),
    ("tests/rules", ("tests/rules", "lib")),
    ("tests/support", ("tests/support", "tests/rules", "tests/framework", "pmu", "arch", "lib")),
    ("tests/runner", ("tests/runner", "tests/support", "tests/rules", "tests/framework", "pmu",
                      "arch", "lib")),
    ("tests", ("tests", "pmu", "arch", "lib")),
    ("boot/tables", ("boot/tables", "lib")),
    ("boot/options", ("boot/options", "lib")),
    ("boot", ("boot", "tests/runner", "tests/support", "tests/framework", "pmu", "arch", "lib")),
    ("tools", ("tools", "boot/tables", "boot/options", "pmu/events", "pmu/errata", "lib")),
    ("model/core", ("model/core",)),
    ("model/x86", ("model/x86", "model/core")),
    ("model/arm", ("model/arm", "model/core")),
    ("model", ("model/core",)),
]
# Only these folders may use the key.
PRIVATE = {"tests/runner": ("tests/runner", "boot"), "efi.h": ("boot/uefi",)}


def within(path: str, folders: tuple[str, ...]) -> bool:
    return any(PurePath(path).is_relative_to(folder) for folder in folders)


def folder_of(path: str) -> str:
    return str(PurePath(path).parent)


def module_of(path: str) -> str:
    """A folder's portable part and its implementations are one layer, split by the build."""
    if within(path, ("arch",)):
        return "arch"
    return re.sub(r"/(x86_64|aarch64|riscv64|stubs)$", "", folder_of(path))


def source_of(root: str, name: str) -> str:
    stem = str(PurePath(name).relative_to(root).with_suffix(""))
    return stem if stem.endswith((".c", ".S")) else stem + ".c"


def read_links(root: str, objects: list[str]) -> dict[tuple[str, str], list[str]]:
    """The symbols that one source file takes from another."""
    listing = subprocess.run(["nm", "--portability", "--print-file-name", "--extern-only",
                              *objects], check=True, capture_output=True, text=True).stdout
    owner: dict[str, str] = {}
    uses: list[tuple[str, str]] = []
    for line in listing.splitlines():
        name, symbol, kind = line.split()[:3]
        source = source_of(root, name.rstrip(":"))
        if kind in "Uwv":
            uses.append((source, symbol))
        else:
            owner[symbol] = source
    links = defaultdict(list)
    for source, symbol in uses:
        if symbol in owner:
            links[source, owner[symbol]].append(symbol)
    return links


def reachable(graph: Graph, start: str) -> set[str]:
    seen: set[str] = set()
    stack = [start]
    while stack:
        for node in graph.get(stack.pop(), set()) - seen:
            seen.add(node)
            stack.append(node)
    return seen


def cycles(graph: Graph) -> set[frozenset[str]]:
    reach = {node: reachable(graph, node) for node in graph}
    return {frozenset(other for other in reach[node] if node in reach.get(other, ()))
            for node in graph if node in reach[node]}


def includes(source: str, seen: set[str]) -> Iterator[tuple[str, str]]:
    """Headers hold inline code too, which leaves no symbol."""
    if source in seen or not Path(source).is_file():
        return
    seen.add(source)
    for header in re.findall(r'^#include ["<]([^">]+)', Path(source).read_text(), re.MULTILINE):
        if header in PRIVATE or Path(header).is_file():
            yield source, header
            yield from includes(header, seen)


def may_use(user: str, used: str) -> bool:
    for key, users in PRIVATE.items():
        if within(used, (key,)):
            return within(user, users)
    return within(used, next(allowed for layer, allowed in LAYERS if within(user, (layer,))))


def problems(root: str, objects: list[str]) -> Iterator[str]:
    links = read_links(root, objects)
    links = {pair: symbols for pair, symbols in links.items() if Path(pair[1]).is_file()}
    files: Graph = defaultdict(set)
    folders: Graph = defaultdict(set)
    for user, used in links:
        files[user].add(used)
        if module_of(user) != module_of(used):
            folders[module_of(user)].add(module_of(used))

    seen: set[str] = set()
    included = [pair for name in objects for pair in includes(source_of(root, name), seen)]
    for user, used in sorted({*links, *included}):
        if Path(user).is_file() and not may_use(user, used):
            yield f"{user} may not use {used}"

    for cycle in cycles(files):
        if len(cycle) > LARGEST_CYCLE:
            yield f"a cycle of {len(cycle)} files:" + "".join(
                f"\n    {user} -> {used}: {' '.join(symbols)}"
                for (user, used), symbols in sorted(links.items()) if {user, used} <= cycle)
    for cycle in cycles(folders):
        yield f"a cycle between the folders {', '.join(sorted(cycle))}:" + "".join(
            f"\n    {user} -> {used}: {' '.join(symbols)}"
            for (user, used), symbols in sorted(links.items())
            if module_of(user) != module_of(used) and {module_of(user), module_of(used)} <= cycle)

    # A header and the source that it declares count as one.
    for folder, count in Counter(folder_of(stem) for stem in {
            str(PurePath(path).with_suffix("")) for path in seen}).items():
        if count > LARGEST_FOLDER:
            yield f"{folder} has {count} files; split it"


def main() -> int:
    found = list(problems(sys.argv[1], sys.argv[2:]))
    for problem in found:
        print(f"layers: {problem}", file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
