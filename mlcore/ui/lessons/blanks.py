"""Why a blank is not a no, and how one label tells on another."""

import streamlit as st

from mlcore.analysis.incomplete import findings, lesson
from mlcore.analysis.incomplete.cells import cell_score, window
from mlcore.analysis.incomplete.comparison import compare
from mlcore.analysis.incomplete.relations import relations
from mlcore.analysis.incomplete.settings import Mask, Priors
from mlcore.analysis.lessons import days
from mlcore.figures.basic import bars
from mlcore.figures.incomplete import results
from mlcore.figures.incomplete.matrix import three_ways
from mlcore.figures.style import BLUE, GREY, ORANGE
from mlcore.runtime.phrases import counted, quoted
from mlcore.samples.planted import PULL, TRUE_ORDER
from mlcore.ui import charts, jobs, text
from mlcore.ui.lessons import frame

MASK = Mask()
NEAR, LEAST_LINK = 0.05, 0.15
LINKS, PULLS = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4), (0.0, 0.15, 0.3, 0.45, 0.6)


def not_a_no() -> None:
    left, right = frame.columns()
    if not (found := jobs.compute("Hiding labels", lesson.recovered, days(), patience=2)):
        return
    rates = lesson.believed_rates(days(), MASK.share)
    with left:
        text.plain(
            f"On {len(found.row_names)} made-up working days, {' → '.join(TRUE_ORDER)}. Nobody wrote down "
            f"{MASK.share:.0%} of the answers. The easy way out is to train as if every blank were a no."
        )
        gap, options = rates[lesson.BLANK_NO] - rates[lesson.TRUTH], ("Too few", "About enough", "Too many")
        answer = options[int(gap > -NEAR) + int(gap > NEAR)]
        why = "Every hidden yes was taught to it as a no, so it learns that yes is rarer than it is."
        revealed = frame.guess("How many of the blanks will that model turn on?", options, answer, why)
        if revealed:
            share = st.slider(
                "Share hidden", 10, 90, step=10, format="%d%%", **frame.control("blank-share", 50, range(10, 91, 10))
            )
            found = lesson.recovered(days(), share / 100)
            rates = lesson.believed_rates(days(), share / 100)
            text.caption(
                "Both are ridge models that say yes above a half. When blanks fall at random, a lower threshold "
                "repairs much of the harm, but only if you know which cells were blank."
            )
    with right:
        if revealed:
            finding = findings.believed_rates(*rates)
            text.finding(finding)
            charts.show(bars(rates, "Share of hidden cells on", finding, [GREY, BLUE, ORANGE], ".0%"), "blank-rates")
        else:
            text.finding(f"Of the hidden cells, {rates[lesson.TRUTH]:.0%} are really on.")
        charts.show(three_ways(window(found, 1, size=12), panels=2), "blank-days")


def tells_on_another() -> None:
    left, right = frame.columns()
    found = lesson.recovered(days())
    cell = lesson.told_cell(found)
    known = lesson.known_labels(found, cell[0])
    with left:
        facts = ", ".join(f"{label} is {'on' if value else 'off'}" for label, value in known.items())
        text.plain(
            f"On {cell[0]}, {quoted(cell[1])} is blank, but we know that {facts}. {findings.ABOUT} "
            "It asks how far each known label differs from what the features led it to expect."
        )
        visible = []
        if frame.guess("Which known label says most?", list(known.index), lesson.loudest_label(found, cell)):
            names = list(known.index)
            visible = st.pills(
                "Let it see these labels",
                names,
                selection_mode="multi",
                wrap=True,
                **frame.control("told", tuple(names), names),
            )
    with right:
        parts = cell_score(lesson.knowing_only(found, visible), cell)
        text.finding(findings.cell(parts))
        charts.show(results.parts_chart(parts), "told")


def direct_or_not() -> None:
    left, right = frame.columns()
    found, (first, between, last) = lesson.recovered(days()), TRUE_ORDER[:3]
    links = relations(found, LEAST_LINK)
    with left:
        text.plain(
            f"{quoted(first)} and {quoted(last)} go together, but the one leads to the other only by way of "
            f"{quoted(between)}. ILDLR links two labels by what is left once all the others are taken into account."
        )
        why = f"Once {quoted(between)} is known, {quoted(first)} says little more about {quoted(last)}."
        answer = "Yes" if links.direct.has_edge(first, last) else "No"
        revealed = frame.guess(f"Does it link {quoted(first)} to {quoted(last)}?", ("Yes", "No"), answer, why)
        if revealed:
            least = st.select_slider("Weakest link shown", LINKS, **frame.control("least-link", LEAST_LINK, LINKS))
            links = relations(found, least)
    with right:
        text.finding(
            findings.links(links)
            if revealed
            else f"Plain correlation links {counted(len(links.together.edges), 'pair')}."
        )
        direct, together = results.relation_charts(links)
        shown = {"Plain co-occurrence": together} | ({"Direct relations": direct} if revealed else {})
        for column, (title, chart) in zip(st.columns(2), shown.items(), strict=False):
            with column:
                text.caption(title)
                charts.show(chart, title.lower().replace(" ", "-"))


def where_it_pays() -> None:
    left, right = frame.columns()
    if not (found := jobs.compute("Comparing", compare, days(), MASK, Priors(), ("br",), "micro_f1", patience=2)):
        return
    with left:
        text.plain(
            "BR (binary relevance) is lesson 1's separate models: it predicts each label from the features alone. "
            "ILDLR can fill the blanks of a partly labelled day, or label a new day of which nothing is known."
        )
        gains = (found.means.loc["ildlr"] - found.means.loc["br"])[["hidden_ap", "new_ap"]]
        options = ("Filling blanks", "Labelling new days")
        revealed = frame.guess("Where does ILDLR gain more over BR?", options, options[gains.argmax()])
        if revealed:
            about = "How hard each label pulls the next"
            pull = st.select_slider(about, PULLS, **frame.control("blank-pull", PULL, PULLS))
            found = jobs.compute(
                "Changing the pull", compare, days(pull), MASK, Priors(), ("br",), "micro_f1", patience=2
            )
            text.caption("A new day has no label to tell on another. With no pull, no label has anything to tell.")
    with right:
        if found and revealed:
            for contest in (found.hidden_cells, found.new_rows):
                text.finding(findings.contest(contest))
                charts.show(results.comparison_chart(found, contest.metric), f"pays-{contest.metric}")
        elif found:
            text.finding("ILDLR has filled the blanks of these days.")
            charts.show(three_ways(window(lesson.recovered(days()), 1, size=8)), "filled-days")


LESSON = frame.Lesson(
    title="Why a blank is not a no",
    steps={
        "The easy way out": not_a_no,
        "One label tells on another": tells_on_another,
        "Direct, or passed on?": direct_or_not,
        "Where it pays": where_it_pays,
    },
    page="missing_labels",
    sample="planted_chain",
    invitation="Hide cells yourself on Missing labels",
)
