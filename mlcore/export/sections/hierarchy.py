"""The report's sections on a hierarchy."""

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.hierarchy import comparison, mistakes
from mlcore.analysis.hierarchy.methods import problem_of
from mlcore.analysis.hierarchy.weights import overview, ranked, weights
from mlcore.data.dataset import Dataset
from mlcore.export.section import Section
from mlcore.figures.hierarchy.features import ranking_chart
from mlcore.figures.hierarchy.map import hierarchy_map
from mlcore.figures.hierarchy.scores import methods_chart, mistakes_chart, overview_chart
from mlcore.runtime.progress import step


def sections(dataset: Dataset, analysis: Analysis, rows: bool) -> list[Section]:
    """None of them shows an individual row."""
    if dataset.hierarchy is None or not dataset.features.shape[1]:
        return []
    problem, settings = problem_of(dataset, analysis), analysis.hierarchy
    methods = comparison.methods_of(settings, settings.every_method)
    with step(0, 0.2):
        fit = weights(problem, settings.weighting)
    with step(0.2, 1):
        compared = comparison.compare(problem, methods)
    atlas = fit.atlas
    node = atlas.inner(analysis.label if analysis.label in atlas.titles else atlas.start)
    ranking, classes = ranked(fit, node, settings.keep), overview(fit, node, settings.keep)
    misrouted = mistakes.misrouted(mistakes.routes(problem, methods[0]), atlas, node)
    shape = f"A {'tree' if atlas.tree else 'DAG'} of {len(atlas.titles) - 1:,} classes, {atlas.depth} levels deep."
    verdicts = " ".join([compared.finding, *compared.notes, comparison.scored_on(problem)])
    return [
        Section("Hierarchy", shape, hierarchy_map(atlas, node)),
        Section(
            "Features of the chosen class",
            f"{ranking.finding} {ranking.caveat}".strip(),
            None if ranking.table is None else ranking_chart(ranking),
        ),
        Section("Misrouted rows", misrouted.finding, None if misrouted.values.empty else mistakes_chart(misrouted)),
        Section("Classes and features", classes.finding, None if classes.values.empty else overview_chart(classes)),
        Section("Feature selectors compared", verdicts, methods_chart(compared)),
    ]
