"""Every page, declared once. The navigation, the headings, links and the report all come from here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.work import Work
from mlcore.data.dataset import Dataset
from mlcore.export.section import Section
from mlcore.export.sections import benchmark, chains, cleaning, data, hierarchy, incomplete, model

# From the work, the visitor's other datasets and whether rows may be shown: the sections, and what failed.
Sections = Callable[[Work, Mapping[str, Work], bool], tuple[list[Section], list[str]]]


@dataclass(frozen=True)
class ReportPart:
    """A page's part of the report.

    expected: whether it is included before the user has chosen, even if they never touched the page.
    """

    title: str
    sections: Sections
    expected: Callable[[Dataset], bool] = lambda _: False


@dataclass(frozen=True)
class Page:
    """`address` names its file in pages/ and its URL. `settings` is its field of the Analysis, and its part's key."""

    address: str
    title: str
    group: str
    icon: str
    question: str
    settings: str = ""
    report: ReportPart | None = None


def _of_dataset(sections: Callable[[Dataset, Analysis, bool], list[Section]]) -> Sections:
    return lambda work, _, rows: (sections(work.mended, work.analysis, rows), [])


def _is_flat(dataset: Dataset) -> bool:
    return dataset.hierarchy is None


DATA_PART = ReportPart("Data", _of_dataset(data.sections))
_DECLARED = (
    Page("data", "Data", "Explore", "table_view", "What is in my file, and was it read as I meant?"),
    Page("cooccurrence", "Co-occurrence", "Explore", "grid_on", "Which labels go together?", "chains"),
    Page(
        "chain_order",
        "Chain order",
        "Methods",
        "route",
        "In which order should the labels be predicted, and why this label next?",
        "chains",
    ),
    Page(
        "compare_orders",
        "Compare orders",
        "Methods",
        "swap_vert",
        "Is my order better than theirs, and is either better than chance?",
        "chains",
        ReportPart("Chains", _of_dataset(chains.sections), expected=_is_flat),
    ),
    Page(
        "missing_labels",
        "Missing labels",
        "Methods",
        "help_center",
        "How much is lost when labels are hidden, and how much can be recovered?",
        "incomplete",
        ReportPart("Incomplete labels", _of_dataset(incomplete.sections)),
    ),
    Page(
        "hierarchy",
        "Hierarchy",
        "Methods",
        "account_tree",
        "Which features mark this class, and which separate its children?",
        "hierarchy",
        ReportPart("Hierarchies", _of_dataset(hierarchy.sections), expected=lambda dataset: not _is_flat(dataset)),
    ),
    Page(
        "model",
        "Model",
        "Use",
        "model_training",
        "How well can these labels be predicted, and where does it go wrong?",
        "model",
        ReportPart("Model", _of_dataset(model.sections), expected=lambda dataset: bool(dataset.features.shape[1])),
    ),
    Page(
        "clean_labels",
        "Clean labels",
        "Use",
        "cleaning_services",
        "Which of my labels are missing or wrong?",
        "cleaning",
        ReportPart(
            "Clean labels",
            lambda work, _, rows: (cleaning.sections(work.dataset, work.analysis, rows), []),
            expected=lambda dataset: bool(dataset.labels.unknown.nnz),
        ),
    ),
    Page("predict", "Predict", "Use", "new_label", "Which labels do these new rows get, and why?", "predict"),
    Page("export", "Export", "Use", "ios_share", "How do I hand this to someone else?", "export"),
    Page(
        "benchmark",
        "Benchmark",
        "Study",
        "leaderboard",
        "Which method wins across datasets, and at what cost in time?",
        "benchmark",
        ReportPart("Benchmark", lambda work, others, _: benchmark.sections(work, others)),
    ),
    Page("learn", "Learn", "Study", "school", "How do these methods work, on data where the truth is known?"),
)
PAGES = {page.address: page for page in _DECLARED}
PARTS = {page.settings: page.report for page in _DECLARED if page.report}
