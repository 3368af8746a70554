"""The orders that can be handed over."""

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.chains.editing import named_orders
from mlcore.analysis.chains.entries import GCC, NCC, YOURS, Entry
from mlcore.analysis.chains.orders import ordering
from mlcore.analysis.chains.settings import Names
from mlcore.analysis.problem import Problem

RULES = (NCC.key, GCC.key)


def offered_orders(problem: Problem, analysis: Analysis) -> dict[str, str]:
    """The titles, by key, of NCC and GCC as the Chain order page draws them, the edited order and the pinned ones."""
    return {entry.key: entry.title for entry in _orders(problem, analysis)}


def chosen_order(problem: Problem, analysis: Analysis) -> tuple[str, Names]:
    """Its key and its labels. Until the user chooses: their own order if they have made one, and else NCC's."""
    orders = {entry.key: order for entry, order in _orders(problem, analysis).items()}
    key = analysis.export.order
    if key is None or key not in orders:
        key = YOURS.key if analysis.chains.order else NCC.key
    return key, orders[key]


def _orders(problem: Problem, analysis: Analysis) -> dict[Entry, Names]:
    made = {entry: tuple(ordering(problem.dataset, entry.key, analysis.chains.rule).names) for entry in (NCC, GCC)}
    return made | named_orders(problem, analysis.chains)
