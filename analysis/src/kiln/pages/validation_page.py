"""The report on a run of the exact-answer suite."""

import numpy as np

from ..validation import Validation
from . import whiskers
from .document import Page, facts, figures, picture

_FURNACE_GREY = 0.216  # linear; sRGB code 128, so that a gain shows as well as a loss


def validation_page(validation: Validation) -> Page:
    checks = validation.checks()
    failed = [check.name for check in checks if not check.passed]
    subject = f"kiln validation: {validation.path.name}"
    if failed:
        headline = f"{len(failed)} of {len(checks)} checks failed"
        page = Page(subject, headline, "bad", [f"Failed: {', '.join(failed)}."])
    else:
        detail = "Each result is the exact answer, within its error and tolerance."
        page = Page(subject, f"All {len(checks)} checks passed", "good", [detail])

    rows = (whiskers.check_row(**vars(check)) for check in checks)
    page.section("Checks", whiskers.LEGEND, whiskers.checks_table(rows))
    furnaces = [
        picture(image * _FURNACE_GREY / (float(np.median(image[0])) or 1), name)
        for name, image in validation.images().items()
        if "furnace" in name
    ]
    if furnaces:
        lead = (
            "An object that absorbs nothing vanishes under a uniform sky, so its picture is an "
            "even grey, apart from noise. Each is exposed to show its top row as mid-grey."
        )
        page.section("Furnaces", lead, figures(*furnaces, small=True))
    page.section("Provenance", facts(validation.attributes))
    return page
