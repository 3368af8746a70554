"""The report's sections on co-occurrence and chain orders."""

from dataclasses import replace

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.chains import chance, comparison, editing, orders, pairs, propagation, scoring
from mlcore.analysis.chains.comparison import YOURS
from mlcore.analysis.problem import Problem, flat_problem
from mlcore.data.dataset import Dataset
from mlcore.export.section import Section
from mlcore.figures.chains.orders import positions_chart, two_chains
from mlcore.figures.chains.pairs import matrix_chart
from mlcore.figures.chains.propagation import propagation_chart
from mlcore.figures.chains.scores import chance_chart, differences_chart
from mlcore.runtime.progress import step


def sections(dataset: Dataset, analysis: Analysis, rows: bool) -> list[Section]:
    """None of them shows an individual row."""
    problem, settings = flat_problem(dataset, analysis), analysis.chains
    if len(problem.dataset.labels.names) < 2:
        return []
    view, rule = settings.cooccurrence, settings.rule
    with step(0, 0.1):
        matrix = pairs.matrix(problem.dataset, view.measure, view.sort, view.path, rule)
        chains = orders.chains(problem.dataset, rule.measure)
    found = [
        Section("Co-occurrence", matrix.finding, matrix_chart(matrix, pairs.commonest(problem.dataset, view.shown))),
        Section("Chain order", chains.finding(rule.n), two_chains(chains.gcc, chains.at(rule.n), rule.n)),
    ]
    return found + _scored(problem, analysis) if dataset.features.shape[1] else found


def _scored(problem: Problem, analysis: Analysis) -> list[Section]:
    settings = analysis.chains
    shared, named = (problem, settings.scoring), comparison.named_orders(problem, settings)
    with step(0.1, 0.6):
        references = comparison.references(*shared, settings.rule) | {
            scoring.ENSEMBLE: scoring.ensemble_scores(*shared)
        }
    scores = comparison.order_scores(*shared, named) | references
    with step(0.6, 1, "Scoring random orders"):
        random = chance.random_accuracies(*shared)
    rival = settings.rival if settings.rival in scores and settings.rival != YOURS else scoring.BR
    verdict = comparison.compare(scores, rival, settings.metric)
    errors = propagation.propagation(*shared, named[YOURS])
    accuracies = {title: found.mean() for title, found in scores.items()}
    spelled = "\n".join(f"{title}: {' → '.join(order)}." for title, order in named.items())
    ncc = editing.starting_order(problem, "ncc", settings.rule)
    found = [
        Section(
            "Orders against chance",
            chance.standing(accuracies[YOURS], random).finding,
            chance_chart(random, accuracies),
        ),
        Section("The orders compared", spelled, positions_chart(named | {"NCC": ncc})),
        _verdict_section("Orders side by side", verdict, settings.metric),
        Section("Error propagation", errors.finding, propagation_chart(errors)),
    ]
    if len(problem.held_back) and settings.confirmed == comparison.confirmation_key(named, analysis):
        title = f"Orders on the held-back rows (look {settings.confirmations})"
        found.append(_verdict_section(title, comparison.confirm(*shared, settings.rule, named), "accuracy"))
    return found


def _verdict_section(title: str, verdict: comparison.Verdict, metric: str) -> Section:
    table = verdict.table.join(verdict.differences.add_prefix("Difference, "))
    return Section(title, verdict.finding, replace(differences_chart(verdict, metric), table=table))
