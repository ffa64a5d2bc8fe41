"""The HTML report of a result or of a validation run."""

from .output import PathLike
from .pages.result_page import result_page
from .pages.validation_page import validation_page
from .result import Result, Source, opened
from .store import Store
from .validation import FORMAT, Validation


def report(source: Source, output: PathLike) -> str:
    """Writes one self-contained page, and returns the verdict that it leads with."""
    if not isinstance(source, Result) and _format(source) == FORMAT:
        with Validation(source) as validation:
            page = validation_page(validation)
    else:
        with opened(source) as result:
            page = result_page(result)
    page.write(output)
    return page.headline


def _format(path: PathLike) -> str:
    with Store(path) as store:
        return str(store.attribute("format"))
