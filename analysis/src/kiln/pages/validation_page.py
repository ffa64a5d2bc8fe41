"""The report on a run of the exact-answer suite."""

from ..validation import Validation
from . import whiskers
from .document import Page, facts, figures, picture

_FURNACE_GAIN = 0.216 / 0.5  # a sky of 0.5 becomes sRGB 128, so a gain shows as well as a loss


def validation_page(validation: Validation) -> Page:
    checks = validation.checks()
    failed = [check.name for check in checks if not check.passed]
    subject = f"kiln validation: {validation.path.name}"
    skipped = ", ".join(validation.attributes.get("skipped", "").split())
    gaps = [f"Jobs that this build could not run: {skipped}."] if skipped else []
    if failed:
        headline = f"{len(failed)} of {len(checks)} checks failed"
        page = Page(subject, headline, "bad", [f"Failed: {', '.join(failed)}.", *gaps])
    else:
        detail = "Each result is the exact answer, within its error and tolerance."
        page = Page(subject, f"All {len(checks)} checks passed", "good", [detail, *gaps])

    rows = (whiskers.check_row(**vars(check)) for check in checks)
    page.section("Checks", whiskers.LEGEND, whiskers.checks_table(rows))
    furnaces = [
        picture(image * _FURNACE_GAIN, name)
        for name, image in validation.images().items()
        if "furnace" in name
    ]
    if furnaces:
        lead = (
            "An object that absorbs nothing vanishes under a uniform sky, so its picture is an "
            "even grey, apart from noise. All have one exposure, with radiance 0.5 as mid-grey."
        )
        page.section("Furnaces", lead, figures(*furnaces, small=True))
    page.section("Provenance", facts(validation.attributes))
    return page
