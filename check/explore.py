#!/usr/bin/env python3
"""Long runs of the explorer.

usage: check/explore.py soak CLEAN-STEPS NOISY-STEPS
       check/explore.py score [DEFECT-GLOB]...

soak: no mismatch in so many steps, shared out among the profiles.
score: run=explore alone catches the model's register-level defects, and the script that it prints
fails in a new boot with the defect and passes without. Both print TAP.
"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from driver.catalog import Row, all_rows, model_profiles

Arguments = tuple[str, ...]

LEAST_SHARE = 0.9
NOISY_SEEDS = 4
VARIANTS: list[Arguments] = [
    ("--pmu", "intel-skylake", "--model", "version=1"),
    ("--pmu", "intel-haswell", "--model", "version=2", "--model", "full-width=off"),
    ("--pmu", "intel-sapphirerapids", "--model", "version=6"),
    ("--pmu", "amd-zen2", "--model", "version=legacy"),
    ("--pmu", "arm-brbe", "--model", "version=v3p9"),
    ("--pmu", "arm-brbe", "--model", "el3=on"),
    ("--pmu", "apple-m1", "--model", "chip=m2"),
]

# A defect is at register level if a case of these suites catches it, unless that case is about
# what an event means, another CPU, or what the PMU says of itself or holds at entry.
REGISTER_SUITES = ("probe", "registers", "control", "count", "filter", "overflow", "explore")
OTHER_CASES = ("count.branch_kinds", "count.loads_and_stores", "count.transactions", "count.traps",
               "*.isolation", "probe.cpus", "probe.siblings", "probe.enumeration*",
               "registers.required_events", "registers.reset_value")

# These change what the PMU says that it has. The script holds the PMU to that, so without the
# defect it is for another machine.
OTHER_MACHINE = ("x86-phantom-counter", "xen-fixed-count", "intel-fixed-width-zero",
                 "xen-anythread-fixed")


@dataclass
class Run:
    status: int
    log: str

    @property
    def steps(self) -> int:
        return sum(map(int, re.findall(r"# measure \S*explore\.steps (\d+)", self.log)))

    @property
    def first_script(self) -> list[str]:
        found = re.search(r"^ *# \| settle.*\n( *# \| .*\n)+", self.log, re.MULTILINE)
        return found[0].splitlines() if found else []


def boot(*arguments: str) -> Run:
    run = subprocess.run(["./run-qemu.sh", "--no-install", "--firmware", "none", *arguments],
                         stdin=subprocess.DEVNULL, capture_output=True, text=True,
                         errors="replace")
    return Run(run.returncode, run.stdout)


class Tap:
    def __init__(self) -> None:
        self.results = self.failures = 0

    def report(self, good: bool, description: str) -> None:
        self.results += 1
        self.failures += not good
        print(f"{'ok' if good else 'not ok'} {self.results} - {description}", flush=True)


def soak(tap: Tap, pool: ThreadPoolExecutor, clean_steps: int, noisy_steps: int) -> None:
    machines = [("--pmu", profile) for profile in model_profiles()] + VARIANTS
    share = -(-clean_steps // len(machines))
    noisy_share = -(-noisy_steps // (len(machines) * NOISY_SEEDS))
    boots = [(*machine, f"steps={share}", "seed=2") for machine in machines if share]
    boots += [(*machine, "--noise", str(seed), f"steps={noisy_share}", f"seed={seed + 2}")
              for machine in machines for seed in range(1, NOISY_SEEDS + 1) if noisy_share]
    steps = 0
    for arguments, run in zip(boots, pool.map(lambda each: boot("run=explore", *each), boots)):
        tap.report(run.status == 0, f"{' '.join(arguments)}: no mismatch")
        print("\n".join(run.first_script), end="\n" if run.first_script else "")
        steps += run.steps
    tap.report(steps >= clean_steps + noisy_steps, f"{steps} steps in all")


def is_register_level(row: Row) -> bool:
    case = row.case.rpartition("/")[2]
    return (not row.is_real and row.expectation[0] == "fails" and
            case.partition(".")[0] in REGISTER_SUITES and
            not any(fnmatchcase(case, glob) for glob in OTHER_CASES))


def try_defect(row: Row) -> tuple[bool, bool, str]:
    """Whether it is caught, whether its script tells it from a clean PMU, and the details."""
    machine = ("--pmu", row.machine,
               *(word for word in row.arguments if not word.startswith(("steps=", "require="))))
    run = boot(*machine, "--defect", row.defect, "run=explore")
    script = run.first_script
    if run.status != 1 or not script:
        return run.status == 1, True, f"status {run.status}, no script"
    prefix = re.search(r"# case (\S+/)explore\.random\n(?:(?! *(?:not )?ok ).*\n)*? *# \| settle",
                       run.log)
    if prefix and prefix[1] != re.findall(r"# case (\S+/)explore", run.log)[0]:
        script.insert(0, "cpu 1")
    with tempfile.NamedTemporaryFile("w") as file:
        Path(file.name).write_text("\n".join(script) + "\n")
        statuses = [boot(*machine, *defect, "--script", file.name).status
                    for defect in (("--defect", row.defect), ())]
    found = re.search(r"# rule (\w+)(?s:.*?)script of (\d+) steps?, found by step (\d+)", run.log)
    details = f"{found[1]}, {found[2]} steps, by step {found[3]}" if found else ""
    expected = [1, 1 if row.defect in OTHER_MACHINE else 0]
    return True, statuses == expected, f"{details}; its script exits {statuses[0]}, {statuses[1]}"


def score(tap: Tap, pool: ThreadPoolExecutor, globs: list[str]) -> None:
    rows: dict[str, Row] = {}
    for row in all_rows():
        if is_register_level(row) and any(fnmatchcase(row.defect, glob) for glob in globs):
            rows.setdefault(row.defect, row)
    caught = 0
    for defect, (found, replays, details) in zip(rows, pool.map(try_defect, rows.values())):
        caught += found
        if found:
            tap.report(replays, f"{defect}: {details}")
        else:
            print(f"# {defect} is not caught: {details}", flush=True)
    tap.report(0 < caught >= LEAST_SHARE * len(rows), f"{caught} of {len(rows)} are caught")


def main() -> int:
    os.chdir(Path(__file__).resolve().parent.parent)
    tap = Tap()
    with ThreadPoolExecutor(int(os.environ.get("JOBS", "2"))) as pool:
        match sys.argv[1:]:
            case ["soak", clean, noisy] if clean.isdecimal() and noisy.isdecimal():
                soak(tap, pool, int(clean), int(noisy))
            case ["score", *globs]:
                score(tap, pool, globs or ["*"])
            case _:
                print(__doc__, file=sys.stderr)
                return 2
    print(f"1..{tap.results}")
    return bool(tap.failures)


if __name__ == "__main__":
    sys.exit(main())
