"""The recovery to show: a first estimate where the fit is slow, and the last one while the next is on its way."""

from mlcore.analysis.incomplete.recovery import Recovery, first_estimate, is_slow, recover
from mlcore.analysis.incomplete.settings import Mask, Priors
from mlcore.analysis.problem import Problem
from mlcore.ui import jobs

TITLE = "Recovering labels"


def best_so_far(problem: Problem, mask: Mask, priors: Priors) -> Recovery | None:
    """Start what is missing, and draw its progress."""

    def is_current(found: Recovery | None) -> bool:
        """A cell that is hidden by hand hardly changes a fit, so those do not count."""
        return found is not None and (found.mask.replace(cells=()), found.priors) == (drawn, priors)

    drawn, estimate = mask.replace(cells=()), None
    if is_slow(problem):
        estimate = jobs.compute("Making a first estimate", first_estimate, problem, drawn, priors, keep=problem.digest)
        if not is_current(estimate):
            jobs.discard(TITLE)
            return estimate
    # Once there is a picture, waiting for the fit would hold up the answer to a click.
    patience = 0.0 if estimate or mask.cells else 1.0
    found = jobs.compute(TITLE, recover, problem, mask, priors, keep=problem.digest, patience=patience)
    return found if is_current(found) else estimate or found
