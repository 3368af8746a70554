"""The report's sections on missing labels."""

from dataclasses import replace

from mlcore.analysis import held_back
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.incomplete import findings
from mlcore.analysis.incomplete.cells import window
from mlcore.analysis.incomplete.comparison import compare, confirm
from mlcore.analysis.incomplete.methods import METRICS, TITLES
from mlcore.analysis.incomplete.recovery import recover
from mlcore.analysis.incomplete.relations import relations
from mlcore.analysis.problem import flat_problem
from mlcore.data.dataset import Dataset
from mlcore.export.section import Section
from mlcore.figures.incomplete import results
from mlcore.figures.incomplete.matrix import three_ways
from mlcore.runtime.progress import step


def sections(dataset: Dataset, analysis: Analysis, rows: bool) -> list[Section]:
    """The label matrix shows individual rows, so it appears only if `rows`."""
    problem, settings = flat_problem(dataset, analysis), analysis.incomplete
    if not dataset.features.shape[1]:
        return []
    setup = settings.mask, settings.priors, settings.baselines, analysis.goal
    with step(0, 0.15):
        found = recover(problem, settings.mask, settings.priors)
    with step(0.15, 0.9):
        compared = compare(problem, *setup)
    matrix = three_ways(window(found, settings.first_row, analysis.label)) if rows else None
    links = relations(found, settings.min_strength, analysis.label)
    every_metric = compared.means.rename(index=TITLES, columns=lambda metric: METRICS[metric].title)
    new_rows = replace(results.comparison_chart(compared, analysis.goal), table=every_metric)
    hidden = results.comparison_chart(compared, "hidden_ap") if compared.means["hidden_ap"].notna().any() else None
    parts = [
        Section(
            "Missing labels", f"{findings.ABOUT} {findings.recovered(found)} {findings.caveat(found)}".strip(), matrix
        ),
        Section("Recovering hidden cells", findings.contest(compared.hidden_cells), hidden),
        Section("New rows after masking", findings.contest(compared.new_rows), new_rows),
        Section("Direct label relations", findings.links(links), results.relation_charts(links)[0]),
        Section("Convergence of ILDLR", findings.convergence(found), results.convergence_chart(found)),
    ]
    if held_back.was_used(analysis, problem, "incomplete", *setup):
        with step(0.9, 1):
            verdicts = [*map(findings.contest, confirm(problem, *setup)), held_back.uses_in_words(analysis)]
        parts.append(Section("ILDLR on the held-back rows", " ".join(verdicts)))
    return parts
