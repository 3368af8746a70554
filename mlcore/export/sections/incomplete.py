"""The report's sections on missing labels."""

from dataclasses import replace

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.incomplete import recovery
from mlcore.analysis.incomplete.comparison import compare
from mlcore.analysis.incomplete.methods import METRICS
from mlcore.analysis.incomplete.relations import convergence, relations
from mlcore.analysis.incomplete.review import ASSUMPTIONS, KINDS, review, with_decisions
from mlcore.analysis.problem import Problem, flat_problem
from mlcore.data.dataset import Dataset
from mlcore.export.section import Section
from mlcore.figures.incomplete import results
from mlcore.figures.incomplete.matrix import three_ways
from mlcore.runtime.progress import step


def sections(dataset: Dataset, analysis: Analysis, rows: bool) -> list[Section]:
    """The label matrix and the review list show individual rows, so they appear only if `rows`."""
    problem, settings = flat_problem(dataset, analysis), analysis.incomplete
    if not dataset.features.shape[1]:
        return []
    with step(0, 0.1):
        found = recovery.recover(problem, settings.mask, settings.priors)
    with step(0.1, 0.7):
        compared = compare(problem, settings.mask, settings.priors, settings.baselines)
    matrix = three_ways(recovery.window(found, settings.first_row, analysis.label)) if rows else None
    links = relations(found, settings.min_strength, analysis.label)
    history, settled = convergence(found)
    every_metric = compared.means.rename(columns=lambda metric: METRICS[metric].title)
    new_rows = replace(results.comparison_chart(compared, "micro_f1"), table=every_metric)
    hidden = results.comparison_chart(compared, "hidden_ap") if compared.means["hidden_ap"].notna().any() else None
    with step(0.7, 1):
        reviewed = _review_sections(problem, analysis) if rows else []
    return [
        Section("Missing labels", f"{found.finding} {found.caveat}".strip(), matrix),
        Section("Recovering hidden cells", compared.hidden_cells, hidden),
        Section("New rows after masking", compared.new_rows, new_rows),
        Section("Direct label relations", links.finding, results.relation_charts(links)[0]),
        Section("Convergence of ILDLR", settled, results.convergence_chart(history, settled)),
        *reviewed,
    ]


def _review_sections(problem: Problem, analysis: Analysis) -> list[Section]:
    settings = analysis.incomplete
    found = review(problem, settings.priors)
    return [
        Section(
            title,
            f"{found.findings[kind]} {ASSUMPTIONS[kind]}",
            results.review_chart(with_decisions(found.lists[kind], settings.accepted, settings.rejected), title),
        )
        for kind, title in KINDS.items()
        if len(found.lists[kind])
    ]
