#!/usr/bin/python3
"""Applies a LAVA job's monitor to a log.

usage: lava.py JOB LOG
Prints "CASE<tab>RESULT" lines. Exits 1 if the monitor would never see its start or its end.
"""

import re
import sys
from pathlib import Path
from typing import Any

import yaml


def watch(monitor: dict[str, Any], log: str) -> bool:
    """Feeds the log in a byte at a time, as a slow serial line would."""
    start = re.search(monitor["start"], log)
    if not start:
        return False
    end, pattern = (re.compile(monitor[key], re.DOTALL) for key in ("end", "pattern"))
    unmatched = ""
    for character in log[start.end():]:
        unmatched += character
        if end.search(unmatched):
            return True
        if match := pattern.search(unmatched):
            print(match["test_case_id"], monitor["fixupdict"][match["result"]], sep="\t")
            unmatched = unmatched[match.end():]
        elif character == "\n":
            unmatched = ""
    return False


def main() -> int:
    job = yaml.safe_load(Path(sys.argv[1]).read_text(encoding="utf-8"))
    log = Path(sys.argv[2]).read_bytes().decode(errors="replace")
    return 0 if watch(job["actions"][-1]["test"]["monitors"][0], log) else 1


if __name__ == "__main__":
    sys.exit(main())
