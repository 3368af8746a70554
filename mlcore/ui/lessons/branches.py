"""Why each branch of a hierarchy wants its own features."""

import streamlit as st

from mlcore.analysis.hierarchy import branch, lesson
from mlcore.analysis.hierarchy.findings import features
from mlcore.analysis.hierarchy.lesson import OWN, RANDOM, SHARED
from mlcore.analysis.hierarchy.settings import Weighting
from mlcore.analysis.hierarchy.weights import overview
from mlcore.figures.basic import bars, lines
from mlcore.figures.hierarchy.features import spreads_chart
from mlcore.figures.hierarchy.map import hierarchy_map
from mlcore.figures.hierarchy.scores import overview_chart
from mlcore.figures.style import GREY
from mlcore.samples.planted_hierarchy import TRUE_PER_CLASS
from mlcore.ui import charts, jobs, text
from mlcore.ui.lessons import frame


def own_questions() -> None:
    fit = lesson.planted_weights()
    common = lesson.in_common(fit, "animal", "plant")
    left, right = frame.columns()
    with left:
        text.plain(
            f"These made-up living things have {len(fit.features)} measurements each. To name one, walk down the tree: "
            "animal, plant or fungus? If an animal: bird, fish or mammal? HierASFC (hierarchical feature selection "
            "based on the consistency of categories) finds the measurements that answer each question."
        )
        question = f"How many of the {TRUE_PER_CLASS} best features for animals are also the best for plants?"
        options = ["None", "Some", "All"]
        answer = {0: "None", TRUE_PER_CLASS: "All"}.get(common, "Some")
        why = "Each row of the chart is one class's question. The strong cells are the features that answer it."
        revealed = frame.guess(question, options, answer, why)
        if revealed:
            nodes = ["animal", *(node for node in fit.selector.coef_ if node != "animal")]
            titled = fit.index.titles.__getitem__
            node = st.selectbox("Look inside", nodes, format_func=titled, **frame.control("branch", nodes[0], nodes))
    with right:
        if not revealed:
            text.finding("Every class with children asks its own question.")
            charts.show(hierarchy_map(fit.index, fit.index.root), "planted-tree")
            return
        spreads = branch.spreads(branch.separation(lesson.planted_problem(), Weighting(), node))
        text.finding(finding := f"Animals and plants share {common or 'none'} of their {TRUE_PER_CLASS} best features.")
        charts.show(overview_chart(overview(fit, node), fit.index, finding), "planted-weights")
        text.plain(finding := features.spreads(spreads))
        charts.show(spreads_chart(spreads, finding), "planted-values")


def one_list_or_many() -> None:
    scores = jobs.compute("Training the classifiers", lesson.lists_compared)
    if scores is None:
        return
    gap = scores.loc[TRUE_PER_CLASS, OWN] - scores.loc[TRUE_PER_CLASS, SHARED]
    left, right = frame.columns()
    with left:
        text.plain(
            "Suppose that each decision may look at only a few features. Ordinary feature selection draws up one list "
            "for the whole tree. HierASFC draws up one for each class. H-F1 is 1 when every row's path is right."
        )
        options, answer = [SHARED, "About the same", OWN], "About the same"
        if abs(gap) > 0.01:
            answer = OWN if gap > 0 else SHARED
        question = f"With {TRUE_PER_CLASS} features per decision, which labels new rows better?"
        why = "One short list cannot hold what every class needs. It catches up once it is long enough."
        revealed = frame.guess(question, options, answer, why)
        if revealed:
            control = frame.control("per-decision", TRUE_PER_CLASS, lesson.COUNTS)
            count = st.select_slider("Features per decision", lesson.COUNTS, **control)
    with right:
        if revealed:
            row, shown = scores.loc[count], scores
            finding = (
                f"With {count} per decision, H-F1 is {row[OWN]:.2f} with own lists and {row[SHARED]:.2f} with one."
            )
        else:
            finding, shown = "For comparison: features drawn at random.", scores[[RANDOM]]
        text.finding(finding)
        charts.show(lines(shown, "Features per decision", "H-F1", finding, colours={RANDOM: GREY}), "lists-compared")


def small_branches() -> None:
    found = jobs.compute("Planting trees", lesson.found_by_rows)
    if found is None:
        return
    index, fewest = lesson.planted_weights().index, lesson.ROW_COUNTS[0]
    left, right = frame.columns()
    with left:
        text.plain(
            "A class learns only from its own rows, and each step down leaves it fewer. Here the true features are "
            f"known, so we can count how many are found, over {lesson.DRAWS} planted trees."
        )
        options = ["At the top", "Further down"]
        answer = "At the top" if found.loc[fewest].idxmin() == index.root else "Further down"
        revealed = frame.guess(f"With only {fewest} rows, where are most true features missed?", options, answer)
        if revealed:
            control = frame.control("planted-rows", fewest, lesson.ROW_COUNTS)
            n_rows = st.select_slider("Rows", lesson.ROW_COUNTS, **control)
    with right:
        if not revealed:
            text.finding("The stronger a class's colour, the more rows it has.")
            charts.show(hierarchy_map(index, index.root), "planted-rows")
            return
        shares = found.loc[n_rows].rename(index.titles)
        finding = (
            f"With {n_rows} rows, {found.loc[n_rows, index.root]:.0%} of the true features are found at the top, "
            f"and {shares.min():.0%} at the hardest class."
        )
        text.finding(finding)
        charts.show(bars(100 * shares, "True features found (%)", finding, number=".0f"), "features-found")


LESSON = frame.Lesson(
    "Why each branch wants its own features",
    {
        "Each class asks its own question": own_questions,
        "One list, or one for each class?": one_list_or_many,
        "Small branches are harder": small_branches,
    },
    page="hierarchy",
    sample="planted_tree",
    invitation="Explore this tree on the Hierarchy page",
)
