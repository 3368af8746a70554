"""The orders that can be handed over."""

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.chains.comparison import named_orders
from mlcore.analysis.chains.orders import ordering
from mlcore.analysis.chains.scoring import GCC, NCC, Names
from mlcore.analysis.problem import Problem

RULES = {NCC: "ncc", GCC: "gcc"}


def offered_orders(problem: Problem, analysis: Analysis) -> dict[str, Names]:
    """NCC and GCC as the Chain order page draws them, the order being edited, and the pinned ones, by title."""
    made = {title: tuple(ordering(problem.dataset, rule, analysis.chains.rule).names) for title, rule in RULES.items()}
    return made | named_orders(problem, analysis.chains)


def chosen_order(problem: Problem, analysis: Analysis) -> tuple[str, Names]:
    """Until the user chooses: their own order if they have made one, and else NCC's."""
    offered = offered_orders(problem, analysis)
    title = analysis.export.order
    if title is None or title not in offered:
        title = list(offered)[len(RULES)] if analysis.chains.order else NCC
    return title, offered[title]
