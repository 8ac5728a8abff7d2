"""What the matrix works from: its rows, the model's profiles and defects, and the rules."""

import os
import re
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "pmutest")

# Other people's software, whose own defects stand in for a model's. These come from the cache, so
# that they are the same on every system.
REAL_MACHINES: dict[str, tuple[str, ...]] = {
    "stock-riscv64": ("--arch", "riscv64", "--pmu", "qemu", "--firmware", "none", "--qemu",
                      f"{CACHE}/qemu/bin/qemu-system-riscv64", "strict"),
    "kvm-riscv64": ("--arch", "riscv64", "--host", "kvm", "strict"),
}


@dataclass(frozen=True)
class Row:
    defect: str
    machine: str
    run: str
    arguments: tuple[str, ...]
    target: str
    pattern: str

    @property
    def is_real(self) -> bool:
        return self.machine in REAL_MACHINES

    @property
    def case(self) -> str:
        return self.target.partition(":")[0]

    @property
    def rule(self) -> str:
        return self.target.partition(":")[2]

    @property
    def expectation(self) -> tuple[str, str]:
        """How the defect shows: fails, stops, error or notes; and a pattern for the text."""
        kind = re.match("(stops|error|notes):(.*)", self.pattern)
        return (kind[1], kind[2]) if kind else ("fails", self.pattern)


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@cache
def model_table(name: str) -> dict[str, list[str]]:
    lines = output_of("build/host/pmumodel-info", name).splitlines()
    return {key: rest for key, *rest in sorted(line.split("\t") for line in lines)}


def model_profiles() -> list[str]:
    return list(model_table("profiles"))


def model_defects() -> dict[str, str]:
    return {name: fields[1] for name, fields in model_table("defects").items()}


def rule_ids() -> list[str]:
    return [line.split()[0] for line in output_of("build/host/pmutool", "explain").splitlines()]


def lines_of(path: Path) -> list[str]:
    return [line for line in map(str.strip, path.read_text().splitlines())
            if line and not line.startswith("#")]


def read_rows(path: Path) -> list[Row]:
    rows = []
    for line in lines_of(path):
        fields = line.split(maxsplit=4)
        if len(fields) < 5 or fields[1] not in (*model_profiles(), *REAL_MACHINES):
            raise ValueError(f"{path}: the row of {fields[0]} needs five fields and a profile")
        run, *arguments = fields[2].split("+")
        rows.append(Row(fields[0], fields[1], run, tuple(arguments), fields[3], fields[4]))
    return rows


def all_rows() -> list[Row]:
    return [row for path in sorted(Path("check/matrix").glob("*.txt")) for row in read_rows(path)]


def exemptions() -> dict[str, str]:
    """The rules that nothing here can make fail, and why."""
    lines = [line for path in sorted(Path("check/matrix/exempt").glob("*.txt"))
             for line in lines_of(path)]
    return {rule: reason for rule, reason in (line.split(maxsplit=1) for line in lines)}
