"""Prints the totals of some JUnit XML reports on one line."""

import sys
from collections import Counter
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    marks = {child.tag for child in case}
    if marks & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in marks else "passed"


def main(reports: list[str]) -> None:
    totals = Counter(
        outcome(case) for report in reports for case in ElementTree.parse(report).iter("testcase")
    )
    skipped = f", {totals['skipped']} skipped" if totals["skipped"] else ""
    print(f"{totals['passed']} passed, {totals['failed']} failed{skipped}")


if __name__ == "__main__":
    main(sys.argv[1:])
