#!/usr/bin/env python3
"""The defect matrix: every defect is caught, and every rule is seen to fail.

usage: check/matrix.py [--noise SEED] [FILE | DEFECT-GLOB]...
       check/matrix.py --write-pages

Prints TAP. docs/internals/matrix.md describes the rows.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from driver.catalog import (REAL_MACHINES, Row, all_rows, exemptions, model_defects,
                            model_profiles, read_rows, rule_ids)
from driver.pages import generated_pages

Arguments = tuple[str, ...]
Case = dict[str, Any]


@dataclass
class Boot:
    arguments: Arguments
    status: int
    errors: str
    cases: list[Case]

    def named(self, glob: str) -> list[Case]:
        return [case for case in self.cases if matches(case["name"], glob)]


def matches(name: str, glob: str) -> bool:
    """With or without the PMU in front of the name."""
    return fnmatchcase(name, glob) or fnmatchcase(name.rpartition("/")[2], glob)


def run_boot(arguments: Arguments) -> Boot:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        run = subprocess.run(["./run-qemu.sh", "--no-install", "--json", report, *arguments],
                             stdin=subprocess.DEVNULL, capture_output=True, text=True,
                             errors="replace")
        boots = json.loads(report.read_text())["boots"] if report.exists() else []
    return Boot(arguments, run.returncode, run.stderr,
                [case for boot in boots for case in boot["cases"]])


class Matrix:
    def __init__(self, rows: list[Row], noise: Arguments, whole: bool) -> None:
        self.rows, self.noise, self.whole = rows, noise, whole
        self.boots: dict[Arguments, Boot] = {}
        self.results = self.failures = 0

    def machine(self, name: str) -> Arguments:
        return REAL_MACHINES.get(name) or ("--pmu", name, "--firmware", "none", *self.noise)

    def without_defect(self, row: Row) -> Arguments:
        return (*self.machine(row.machine), f"run={row.run}", *row.arguments)

    def with_defect(self, row: Row) -> Arguments:
        return self.without_defect(row) + (() if row.is_real else ("--defect", row.defect))

    def clean(self, row: Row) -> Arguments:
        """The profile's full run serves every row whose case it holds."""
        full = self.boots.get(self.machine(row.machine))
        shared = full and not row.arguments and full.named(row.case)
        return self.machine(row.machine) if shared else self.without_defect(row)

    def boot(self, wanted: Iterable[Arguments]) -> None:
        new = [arguments for arguments in dict.fromkeys(wanted) if arguments not in self.boots]
        with ThreadPoolExecutor(int(os.environ.get("JOBS", "2"))) as pool:
            self.boots.update(zip(new, pool.map(run_boot, new)))

    def report(self, description: str, problem: str, boot: Boot | None = None) -> None:
        subject = f"./run-qemu.sh {' '.join(boot.arguments)}" if boot else "matrix"
        self.results += 1
        self.failures += bool(problem)
        print(f"{'not ok' if problem else 'ok'} {self.results} - {subject}: {description}")
        if problem:
            for line in problem.splitlines()[:12] + (boot.errors.splitlines()[-3:] if boot else []):
                print(f"#   {line}")

    def check_row(self, row: Row) -> None:
        if not row.is_real:
            clean = self.boots[self.clean(row)]
            if not any(case["verdict"] in ("pass", "report") for case in clean.named(row.case)):
                self.report(f"{row.case} passes without {row.defect}",
                            describe(clean.named(row.case)), clean)
                return
        boot = self.boots[self.with_defect(row)]
        self.report(f"{row.target} fails with /{row.pattern}/",
                    "" if is_caught(row, boot) else
                    f"status {boot.status}; {describe(boot.named(row.case))}", boot)

    def rules_seen_to_fail(self) -> set[str]:
        return {row.rule for row in self.rows
                if row.rule and is_caught(row, self.boots[self.with_defect(row)])}

    def check_coverage(self) -> None:
        proven, exempt, rules = self.rules_seen_to_fail(), exemptions(), rule_ids()
        self.report("every defect has a row",
                    " ".join(sorted({*model_defects()} - {row.defect for row in self.rows})))
        self.report("every rule is seen to fail, or is exempt",
                    " ".join(sorted({*rules} - proven - {*exempt})))
        self.report("every exemption is of a rule that is not seen to fail",
                    " ".join(rule for rule in exempt if rule in proven or rule not in rules))
        for path, text in generated_pages().items():
            self.report(f"{path} is up to date", "" if path.read_text() == text else "make docs")

    def run(self) -> None:
        if self.whole:
            self.boot(self.machine(profile) for profile in model_profiles())
        self.boot(self.clean(row) for row in self.rows if not row.is_real)
        for boot in self.boots.values():
            self.report("exits 0", f"status {boot.status}" if boot.status else "", boot)
        self.boot(self.with_defect(row) for row in self.rows)
        self.report("there are rows to run", "" if self.rows else "none matches")
        for row in self.rows:
            self.check_row(row)
        if self.whole:
            self.check_coverage()
        print(f"1..{self.results}")


def messages(case: Case, rule: str = "") -> str:
    return " ".join(message for failure in case["failures"] if rule in ("", failure["rule"])
                    for message in failure["messages"])


def describe(cases: list[Case]) -> str:
    return "\n".join(
        f"{case['name']} is {case['verdict']} {case['reason']}" +
        "".join(f"\n{failure['rule']}: {failure['messages'][0]}" for failure in case["failures"])
        for case in cases) or "no such case ran"


def is_caught(row: Row, boot: Boot) -> bool:
    kind, pattern = row.expectation
    if kind == "stops":
        last = re.search(r"the last case started was (\S+)", boot.errors)
        return bool(boot.status == 3 and re.search(pattern, boot.errors) and last
                    and matches(last[1], row.case))

    def texts(case: Case) -> Iterator[str]:
        if kind == "error" and case["verdict"] == "error" and boot.status == 3:
            yield case["reason"]
        if kind == "notes" and case["verdict"] in ("pass", "report"):
            yield from case["notes"]
        if kind == "fails" and case["verdict"] == "fail" and boot.status == 1:
            yield from filter(None, [messages(case, row.rule)])

    return any(re.search(pattern, text) for case in boot.named(row.case) for text in texts(case))


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--noise")
    parser.add_argument("--write-pages", action="store_true")
    parser.add_argument("chosen", nargs="*")
    options = parser.parse_args()
    os.chdir(Path(__file__).parent.parent)
    if options.write_pages:
        for path, text in generated_pages().items():
            path.write_text(text)
        return 0

    files, globs = [], []
    for word in options.chosen:
        paths = [path for path in (Path(word), Path(f"check/matrix/{word}.txt")) if path.is_file()]
        files += paths[:1]
        globs += [] if paths else [word]
    try:
        rows = [row for path in files for row in read_rows(path)] if files else all_rows()
    except ValueError as error:
        print(f"not ok 1 - {error}")
        return 1
    rows = [row for row in rows if any(fnmatchcase(row.defect, glob) for glob in globs or ["*"])]
    matrix = Matrix(rows, ("--noise", options.noise) if options.noise else (), not options.chosen)
    matrix.run()
    return 1 if matrix.failures else 0


if __name__ == "__main__":
    sys.exit(main())
