"""The parts of the manual that are made from the sources. `make docs` writes them."""

import re
from pathlib import Path

from driver.catalog import all_rows, exemptions, model_defects, output_of

MARKER = "<!-- What follows is written by `make docs`. -->\n"


def table(headings: list[str], rows: list[list[str]]) -> str:
    lines = [" | ".join(cells) for cells in [headings, *rows]]
    return "".join(f"| {line} |\n" if index else f"| {line} |\n{'|---' * len(headings)}|\n"
                   for index, line in enumerate(lines))


def text(words: str) -> str:
    return re.sub(r"[|*<]", r"\\\g<0>", words)


def defects_page() -> str:
    rows = all_rows()

    def caught_by(defect: str) -> str:
        return ", ".join(sorted({f"`{row.rule or row.case}`" for row in rows
                                 if row.defect == defect}))

    return "\n".join([
        "## The model's defects\n",
        table(["Defect", "What the PMU does", "Caught by"],
              [[f"`{name}`", text(description), caught_by(name)]
               for name, description in model_defects().items()]),
        "## Real defects that stand in for a model\n",
        table(["Defect", "Caught by"],
              [[f"`{name}`", caught_by(name)]
               for name in sorted({row.defect for row in rows if row.is_real})]),
        "## Rules that are not seen to fail\n",
        table(["Rule", "Why"], [[f"`{rule}`", text(why)] for rule, why in exemptions().items()]),
    ])


def rules_page() -> str:
    def explain(name: str) -> str:
        return output_of("build/host/pmutool", "explain", name).rstrip()

    return f"## Errata by CPU\n\n{explain('errata')}\n\n## Rules\n\n{explain('*')}\n"


def generated_pages() -> dict[Path, str]:
    pages = {Path("docs/defects.md"): defects_page(), Path("docs/rules.md"): rules_page()}
    return {path: path.read_text().partition(MARKER)[0] + MARKER + "\n" + body
            for path, body in pages.items()}
