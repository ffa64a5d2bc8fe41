"""Analysis of kiln's result files. Needs neither MPI nor the kiln program."""

from .bounce_shares import BounceShares, bounces
from .comparison import Comparison, compare
from .error_curves import Accuracy, Convergence, convergence
from .errors import InputError
from .reporting import report
from .result import Estimate, Passes, Probe, Result, open

__all__ = [
    "Accuracy",
    "BounceShares",
    "Comparison",
    "Convergence",
    "Estimate",
    "InputError",
    "Passes",
    "Probe",
    "Result",
    "bounces",
    "compare",
    "convergence",
    "open",
    "report",
]
