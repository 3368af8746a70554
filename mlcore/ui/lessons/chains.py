"""Why a chain can beat separate models, and how an early mistake spreads."""

import streamlit as st

from mlcore.analysis import lessons
from mlcore.analysis.chains.findings import propagation as findings
from mlcore.figures.basic import bars
from mlcore.figures.chains.propagation import propagation_chart, trace_chart
from mlcore.figures.style import BLUE, GREY
from mlcore.runtime.phrases import quoted
from mlcore.samples.planted import NOISE, PULL, TRUE_ORDER
from mlcore.ui import charts, jobs, text
from mlcore.ui.lessons import frame

PULLS = (0.0, 0.15, 0.3, 0.45, 0.6)
NOISES = (NOISE, 0.1, 0.2, 0.4, 0.8)
STORY = " → ".join(TRUE_ORDER)


def pass_it_on() -> None:
    left, right = frame.columns()
    problem = lessons.days()
    with left:
        text.plain(
            f"On these made-up working days each label makes the next more likely: {STORY}. Separate models predict "
            "each label from the day's measurements (its features) alone. A chain lines the models up as links, and "
            "also hands each link the answers before it."
        )
        if not (scored := jobs.compute("Scoring the days", lessons.chain_against_none, problem)):
            return
        why = "That holds as long as an earlier answer says something about the next label."
        revealed = frame.guess("Which gets closer to the true labels?", list(scored[0].index), scored[0].idxmax(), why)
        if revealed:
            about = "How hard each label pulls the next"
            problem = lessons.days(st.select_slider(about, PULLS, **frame.control("pull", PULL, PULLS)))
            text.caption(
                "Take the pull to zero: with nothing to pass on, a chain has nothing to gain. At other pulls, watch "
                f"the interval: {len(problem.live)} days can be too few to be sure of a gain."
            )
    with right:
        shares = lessons.knock_on(problem)
        if revealed:
            overlap, verdict = lessons.chain_against_none(problem)
            text.finding(verdict)
            charts.show(bars(overlap, "Cross-validated overlap (Jaccard)", verdict, [BLUE, GREY]), "chain-or-not")
        told = (
            f"There is a {TRUE_ORDER[1]} on {shares.iloc[0]:.0%} of days with {TRUE_ORDER[0]}, "
            f"and on {shares.iloc[1]:.0%} of days without."
        )
        (text.plain if revealed else text.finding)(told)
        charts.show(bars(shares, "Share of days", told, [BLUE, GREY] * (len(shares) // 2), ".0%"), "knock-on")


def mistakes_spread() -> None:
    left, right = frame.columns()
    problem, first = lessons.days(), TRUE_ORDER[0]
    row = lessons.fragile_day(problem)
    with left:
        text.plain(
            f"Each link trusts the answers before it, right or wrong. Here is {problem.dataset.row_names[row]}, the "
            "day on which that matters most. A label is on when its score passes the threshold."
        )
        harm = len(lessons.traced(problem, row, (first,)).changed)
        question = f"If the first link got {quoted(first)} wrong, how many later answers would change?"
        flipped: list[str] = []
        if frame.guess(question, [str(count) for count in range(len(TRUE_ORDER))], str(harm)):
            flipped = st.pills(
                "Make these links answer the other way",
                TRUE_ORDER,
                selection_mode="multi",
                wrap=True,
                **frame.control("flips", (first,), TRUE_ORDER),
            )
    with right:
        trace = lessons.traced(problem, row, tuple(flipped))
        text.finding(findings.trace(trace))
        charts.show(trace_chart(trace), "one-day")


def the_cost() -> None:
    left, right = frame.columns()
    result = lessons.link_costs(lessons.days())
    with left:
        text.plain(
            "A link is trained on the true earlier labels, but in use it gets predicted ones. Scoring it both ways, "
            "over all days, shows what other links' mistakes cost it. F1 is 1 for a link that is never wrong."
        )
        spared = (result.f1["true"] - result.f1["predicted"]).idxmin()
        why = "The first link is handed no answers, so no mistake can reach it."
        revealed = frame.guess("Which link loses least?", TRUE_ORDER, spared, why)
        if revealed:
            about = "Noise that no feature explains"
            noise = st.select_slider(about, NOISES, **frame.control("noise", NOISE, NOISES))
            result = lessons.link_costs(lessons.days(noise=noise))
            text.caption(lessons.chain_against_none(lessons.days(noise=noise))[1])
    with right:
        if revealed:
            text.finding(findings.cost(result))
            charts.show(propagation_chart(result), "cost")
        else:
            f1 = result.f1["predicted"]
            told = f"In use, the links' F1 runs from {f1.min():.2f} to {f1.max():.2f}."
            text.finding(told)
            charts.show(bars(f1, "F1 of the link", told), "links")


LESSON = frame.Lesson(
    title="Why chain?",
    steps={"Pass each answer on": pass_it_on, "An early mistake spreads": mistakes_spread, "What it costs": the_cost},
    page="compare_orders",
    sample="planted_chain",
    invitation="Drag the order yourself on Compare orders",
)
