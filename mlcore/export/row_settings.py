"""The settings that name individual rows, which stay out of whatever gets passed around."""

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.row_keys import renamed
from mlcore.export.link import flatten


def row_settings(analysis: Analysis) -> list[str]:
    """The dotted paths that hold a row's name."""
    other = flatten(renamed(analysis, row=lambda name: f"{name}*"))
    return [path for path, value in flatten(analysis).items() if value != other[path]]
