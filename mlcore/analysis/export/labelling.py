"""Which model labels new rows. Exported scripts import `choose_model` from here."""

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.model.leaderboard import contest_of, winner
from mlcore.analysis.model.methods import Model, offered_models
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DataError
from mlcore.runtime.phrases import listed, quoted


def choose_model(dataset: Dataset, analysis: Analysis, name: str | None = None) -> Model:
    """The model called `name`; without one, the analysis's choice or else the leaderboard's winner."""
    offered = offered_models(dataset, analysis)
    if name is None:
        return offered.get(analysis.export.model or "") or winner(contest_of(dataset, analysis))
    if name not in offered:
        raise DataError(f"There is no model called {quoted(name)}. Choose from {listed(offered, len(offered))}.")
    return offered[name]
