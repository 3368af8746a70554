"""The report's sections on a hierarchy."""

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.held_back import uses_in_words, was_used
from mlcore.analysis.hierarchy import branch, comparison, mistakes, weights
from mlcore.analysis.hierarchy.findings import classes, features
from mlcore.analysis.hierarchy.findings import scores as verdicts
from mlcore.analysis.hierarchy.index import explored_problem, hierarchy_index
from mlcore.analysis.hierarchy.marks import marks
from mlcore.analysis.hierarchy.settings import HierarchySettings
from mlcore.analysis.problem import Problem
from mlcore.data.dataset import Dataset
from mlcore.export.section import Section
from mlcore.figures.hierarchy.features import marks_chart, ranking_chart
from mlcore.figures.hierarchy.map import hierarchy_map
from mlcore.figures.hierarchy.scores import levels_chart, methods_chart, mistakes_chart, overview_chart
from mlcore.runtime.progress import step
from mlcore.samples.planted_hierarchy import true_features


def sections(dataset: Dataset, analysis: Analysis, rows: bool) -> list[Section]:
    """None of them shows an individual row."""
    if not dataset.features.shape[1]:
        return []
    problem, settings = explored_problem(dataset, analysis), analysis.hierarchy
    index = hierarchy_index(problem.dataset)
    node = analysis.label if analysis.label in index.titles else index.start
    shape = classes.shape(index)
    if index.groups is not None:
        shape += f" {classes.derived(index, settings.groups is not None)}"
    found = [Section("Hierarchy", shape, hierarchy_map(index, node))]
    with step(0, 0.2):
        found += _features(problem, settings, node, rows)
    with step(0.2, 0.9):
        found += _scores(problem, settings, node)
    with step(0.9, 1):
        return found + _confirmed(problem, analysis)


def _features(problem: Problem, settings: HierarchySettings, node: str, rows: bool) -> list[Section]:
    index, found = hierarchy_index(problem.dataset), []
    if node != index.root:
        marked = marks(problem, node)
        finding = f"{classes.marked(index, marked)} {classes.marked_within(index, marked)}".strip()
        # The mean of a single row is that row.
        private = not rows and any(min(each.rows, each.others) == 1 for each in marked.contrasts)
        chart = marks_chart(marked, index, finding) if marked.contrasts and not private else None
        found.append(Section("What marks the chosen class", finding, chart))

    fit = branch.separation(problem, settings.weighting, index.inner(node))
    finding, chart = features.separated(fit, settings.keep), None
    if fit.weights:
        planted = true_features(problem.dataset.hierarchy).get(fit.node, ())
        chart = ranking_chart(branch.ranked(fit, settings.keep), finding, planted)
        finding += f" {features.ranking_notes(fit, settings.keep)}"
    found.append(Section("Features that separate the children", finding, chart))

    every = weights.all_weights(problem, settings.weighting)
    finding = features.overview(every, weights.classes_served(every, settings.keep))
    chart = overview_chart(weights.overview(every, fit.node), index, finding) if every.weighted else None
    return [*found, Section("Classes and features", finding, chart)]


def _scores(problem: Problem, settings: HierarchySettings, node: str) -> list[Section]:
    index = hierarchy_index(problem.dataset)
    compared = comparison.compare(problem, comparison.compared_methods(settings))
    card = comparison.report_card(problem, comparison.methods_of(comparison.SCORED, settings))
    levels = f"{verdicts.against_fixed_answers(card.scores, problem)} {verdicts.by_level(card.levels)}"
    by_level = None if card.levels.empty else levels_chart(card.levels, verdicts.level_measure(card.levels), levels)
    result = mistakes.misrouted(card.routes, index, index.inner(node))
    wrong = f"{verdicts.class_found(index, node, mistakes.by_class(card.routes))} {verdicts.misrouted(index, result)}"
    selectors = f"{verdicts.against_random(compared, problem)} {verdicts.comparison_notes(compared, problem)}"
    return [
        Section("Scores by level", f"{levels} {verdicts.scored_on(problem)}", by_level),
        Section("Misrouted rows", wrong.strip(), None if result.table.empty else mistakes_chart(result.table, wrong)),
        Section("Feature selectors compared", selectors, methods_chart(compared, selectors)),
    ]


def _confirmed(problem: Problem, analysis: Analysis) -> list[Section]:
    """The fullest result on the held-back rows that the user has already asked for."""
    settings, held = analysis.hierarchy, comparison.on_held_back(problem)
    for methods in (comparison.compared_methods(settings), comparison.methods_of(comparison.SCORED, settings)):
        if len(problem.held_back) and was_used(analysis, problem, "hierarchy", methods, settings.groups):
            result = comparison.compare(held, methods)
            finding = f"{verdicts.against_fixed_answers(result, held)} {uses_in_words(analysis)}"
            return [Section("The hierarchy on the held-back rows", finding, methods_chart(result, finding))]
    return []
