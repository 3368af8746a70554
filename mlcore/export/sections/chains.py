"""The report's sections on co-occurrence and chain orders."""

from dataclasses import replace

from mlcore.analysis import held_back
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.chains import chance, comparison, editing, orders, pairs, propagation, scoring
from mlcore.analysis.chains.entries import ENSEMBLE, NCC, YOURS
from mlcore.analysis.chains.findings import orders as order_findings
from mlcore.analysis.chains.findings import pairs as pair_findings
from mlcore.analysis.chains.findings import propagation as propagation_findings
from mlcore.analysis.chains.findings import scores as findings
from mlcore.analysis.chains.setup import Setup
from mlcore.analysis.problem import Problem, flat_problem
from mlcore.data.dataset import Dataset
from mlcore.export.section import Section
from mlcore.figures.chains.orders import positions_chart, two_chains
from mlcore.figures.chains.pairs import matrix_chart
from mlcore.figures.chains.propagation import propagation_chart
from mlcore.figures.chains.scores import chance_chart, differences_chart, goals_chart, score_table
from mlcore.runtime.progress import step


def sections(dataset: Dataset, analysis: Analysis, rows: bool) -> list[Section]:
    """None of them shows an individual row. Each says so if it covers only some of the labels."""
    problem = flat_problem(dataset, analysis)
    used, every = len(problem.dataset.labels.names), len(dataset.labels.names)
    if used < 2:
        return []
    with step(0, 0.1):
        found = _counted(problem.dataset, analysis)
    if dataset.features.shape[1]:
        found += _scored(problem, analysis)
    coverage = f" This covers {used:,} of the {every:,} labels." if used < every else ""
    return [replace(section, finding=section.finding + coverage) for section in found]


def _counted(dataset: Dataset, analysis: Analysis) -> list[Section]:
    view, rule = analysis.chains.cooccurrence, analysis.chains.rule
    matrix = pairs.matrix(dataset, view.measure, view.sort, view.path, rule)
    heatmap = matrix_chart(matrix, [*pairs.commonest(dataset, view.shown), *matrix.strongest])
    chains = orders.chains(dataset, rule.measure)
    agreement = f"{order_findings.NAMES_IN_FULL} {order_findings.agreement(chains, rule.n)}"
    return [
        Section("Co-occurrence", pair_findings.strongest_pair(matrix), heatmap),
        Section("Chain order", agreement, two_chains(chains.gcc, chains.at(rule.n), rule.n)),
    ]


def _scored(problem: Problem, analysis: Analysis) -> list[Section]:
    settings, setup = analysis.chains, Setup.of(analysis, problem)
    rule, named = settings.rule, editing.named_orders(problem, settings)
    yours = scoring.as_scored(problem, rule, named[YOURS])
    with step(0.1, 0.5):
        scores = scoring.order_scores(problem, setup, rule, named)
    with step(0.5, 0.6):
        scores = scores | {ENSEMBLE: scoring.ensemble_scores(problem, setup)}
    with step(0.6, 0.7):
        goals = comparison.by_goal(problem, setup, rule, named[YOURS])
    with step(0.7, 1, "Scoring random orders"):
        random = chance.random_orders(problem, setup)
    compared = comparison.compare(
        scores, comparison.chosen_rival(scores, settings.rival), settings.metric or setup.goal
    )
    errors = propagation.propagation(problem, setup, rule, named[YOURS], yours)
    means = {entry: found.mean() for entry, found in scores.items()}
    against_chance = findings.against_chance(scores[YOURS].folds[setup.goal], random)
    standing = f"{against_chance} {findings.made_by_rule(yours)}".strip()
    titled = {entry.title: order for entry, order in named.items()}
    spelled = "\n".join(f"{title}: {' → '.join(order)}." for title, order in titled.items())
    positions = positions_chart(titled | {NCC.title: editing.starting_order(problem, NCC.key, rule)})
    found = [
        Section("Orders against chance", standing, chance_chart(random.scores, means, setup.goal)),
        Section("The orders compared", spelled, positions),
        _comparison_section("Orders side by side", compared),
        Section("The chain under each goal", findings.goals(goals), goals_chart(goals)),
        Section("Error propagation", propagation_findings.cost(errors), propagation_chart(errors)),
    ]
    if len(problem.held_back) and held_back.was_used(analysis, problem, "chains", setup, rule, named):
        section = _comparison_section("Orders on the held-back rows", comparison.confirm(problem, setup, rule, named))
        found.append(replace(section, finding=f"{section.finding} {held_back.uses_in_words(analysis)}"))
    return found


def _comparison_section(title: str, found: comparison.Comparison) -> Section:
    chart = differences_chart(found)
    table = score_table(found).join(chart.table.add_prefix("Difference, "))
    return Section(title, findings.comparison(found), replace(chart, table=table))
