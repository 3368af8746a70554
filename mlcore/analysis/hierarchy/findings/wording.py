"""Numbers and lists as these sentences give them."""

from mlcore.analysis.hierarchy.index import HierarchyIndex
from mlcore.runtime.phrases import quoted


def percent(share: float) -> str:
    """A whole percentage that is 0% or 100% only if it is exactly so."""
    if 0 < share <= 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def apart(first: float, second: float) -> tuple[str, str]:
    """Two numbers to three digits, or to as many more as it takes to tell them apart."""
    for digits in range(3, 16):
        texts = tuple(f"{float(f'{value:.{digits}g}'):,.15g}" for value in (first, second))
        if texts[0] != texts[1] or first == second:
            break
    return texts[0], texts[1]


def named(index: HierarchyIndex, node: str) -> str:
    return quoted(index.titles[node])
