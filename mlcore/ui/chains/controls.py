"""Controls that the order pages share."""

from mlcore.analysis.chains.methods import LEARNERS
from mlcore.analysis.chains.orders import MEASURES
from mlcore.analysis.problem import Problem
from mlcore.ui import page, widgets

MEASURE_HELP = """**Both on** (joint) is the share of rows with both labels.
**Both on or both off** (agreement) also counts rows with neither, so on sparse labels it favours the rarest.
**Jaccard** is both ÷ either. **Correlation** (phi) allows for how common each label is."""


def learner() -> None:
    about = "The model at each link. The two ridge learners score a new order at once; the others must refit."
    widgets.choose("Learner", "chains.scoring.learner", LEARNERS, help=about)


def ordering_measure() -> None:
    options = {key: title for key, title in MEASURES.items() if key != "conditional"}
    widgets.choose("Co-occurrence measure", "chains.rule.measure", options, help=MEASURE_HELP)


def folds_caption(problem: Problem) -> str:
    held = f"; {len(problem.held_back):,} more are held back" if len(problem.held_back) else ""
    sampled = len(problem.labelled) < (~problem.dataset.labels.unlabelled).sum()
    return f"{problem.folds}-fold cross-validation on {'a sample of ' * int(sampled)}{len(problem.live):,} rows{held}."


def require_features(problem: Problem) -> None:
    if not problem.dataset.features.shape[1]:
        page.does_not_fit("This dataset has no features, so no order can be scored on it.", ["debian", "planted_chain"])
