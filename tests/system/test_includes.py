"""The source is as docs/architecture.md describes it."""

import re

from support import REPOSITORY

SOURCE = REPOSITORY / "src"
PAGE = (REPOSITORY / "docs" / "architecture.md").read_text()


def test_includes_follow_the_table():
    allowed = {}
    for folder, cell in re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", PAGE, re.MULTILINE):
        others = set(re.findall(r"`(\w+)`", cell))
        assert others <= allowed.keys(), f"{folder} may include only folders above it"
        allowed[folder] = others | {folder}
    for path in SOURCE.glob("*/**/*.[ch]*"):
        included = set(re.findall(r'#include "(\w+)/', path.read_text()))
        assert included <= allowed[path.relative_to(SOURCE).parts[0]], path


def test_the_files_that_the_page_names_exist():
    names = re.findall(r"`(\w+/[\w/.]*)`", PAGE)
    assert names
    assert [
        name for name in names if not ((SOURCE / name).exists() or (REPOSITORY / name).exists())
    ] == []
