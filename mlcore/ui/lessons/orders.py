"""GCC and NCC by hand on a dozen rows, and then every order of five labels."""

from collections.abc import Sequence

import streamlit as st

from mlcore.analysis import lessons
from mlcore.analysis.chains import orders, scoring
from mlcore.analysis.chains.editing import starting_order
from mlcore.analysis.chains.entries import BR, GCC, NCC, Entry
from mlcore.analysis.chains.findings import orders as findings
from mlcore.analysis.chains.settings import Rule
from mlcore.figures.chains.orders import two_chains
from mlcore.figures.chains.scores import chance_chart
from mlcore.figures.style import BLUE, OFF, ON, tint
from mlcore.runtime.phrases import quoted
from mlcore.samples.planted import TRUE_ORDER
from mlcore.ui import charts, jobs, text
from mlcore.ui.lessons import frame

PLANTED = Entry("planted", "The planted order", "the planted order")


def count_pairs() -> None:
    left, right = frame.columns()
    days, gcc = lessons.dozen(), lessons.parting().gcc
    first, second = gcc.names[:2]
    with left:
        text.plain(
            "A chain needs an order. GCC (greedy classifier chain) and NCC (n-gram classifier chain) are two rules "
            "that choose one by counting which labels are on together; they never look at a feature. "
            f"Both start from the strongest pair. With {days.n_rows} days you can count by hand."
        )
        others = [name for name in TRUE_ORDER if name != second]
        why = f"No pair is on together more often, so both rules start with {quoted(first)} and {quoted(second)}."
        counted = [second]
        if frame.guess(f"Which label is most often on with {quoted(second)}?", others, first, why):
            counted = st.pills(
                "Count the days with these on",
                TRUE_ORDER,
                selection_mode="multi",
                wrap=True,
                **frame.control("together", (first, second), TRUE_ORDER),
            )
    with right:
        text.finding(lessons.tally(counted))
        _days(counted)


def part_ways() -> None:
    left, right = frame.columns()
    parted, n = lessons.parting(), lessons.RULE.n
    at, placed = parted.position, parted.gcc.names[: parted.position]
    with left:
        text.plain(
            f"So far both have {' → '.join(placed)}. GCC now looks at the days with the last label on, and takes "
            f"{quoted(parted.gcc.names[at])}. NCC with n = {n} keeps only the days with the last {n - 1} labels all on."
        )
        remaining = sorted(parted.ncc.names[at:])
        revealed = frame.guess("Which label does NCC take?", remaining, parted.ncc.names[at], lessons.ncc_by_hand())
        if revealed:
            position = frame.control("position", at + 1, range(1, len(TRUE_ORDER) + 1))
            at = st.slider("Position in the chain", 1, len(TRUE_ORDER), **position) - 1
            charts.show(two_chains(parted.gcc, parted.ncc, n), "two-chains")
    with right:
        context = [parted.ncc.label_names[j] for j in parted.ncc.steps[at].context]
        if revealed:
            text.finding(findings.agreement(orders.chains(lessons.dozen(), "joint"), n))
            for title, made in (("GCC", parted.gcc), ("NCC", parted.ncc)):
                text.plain(f"{title}: {findings.why_next(made, at)} {findings.back_off(made, at)}")
        else:
            text.finding(lessons.tally(context))
        _days(context)


def all_orders() -> None:
    left, right = frame.columns()
    problem = lessons.days()
    with left:
        if (overlap := jobs.compute("Scoring every order", lessons.every_order, problem)) is None:
            return
        named = {entry: starting_order(problem, entry.key, Rule()) for entry in (NCC, GCC)}
        named[PLANTED] = TRUE_ORDER
        places = {entry: lessons.place_of(order, overlap) for entry, order in named.items()}
        text.plain(
            f"Back to lesson 1's days. With {len(TRUE_ORDER)} labels there are only {len(overlap)} orders, so we can "
            "score them all, among them the planted one, in which each label really causes the next."
        )
        half = len(overlap) // 2
        options = ["The best", "In the better half", "In the worse half"]
        answer = options[0] if places[NCC] == 1 else options[1] if places[NCC] <= half else options[2]
        why = "Counts show which labels go together, but not which causes which."
        revealed = frame.guess("Where does NCC's order come?", options, answer, why)
        if revealed:
            chosen = frame.control("place", 1, range(1, len(overlap) + 1))
            place = st.slider("Show the order in place", 1, len(overlap), **chosen)
            named[Entry("place", f"Place {place}", f"place {place}")] = overlap.index[place - 1]
            text.caption("The best place was picked by looking at these scores, so its score is a little optimistic.")
    with right:
        shown = {BR: scoring.scores(problem, lessons.SETUP, "none").mean()}
        if revealed:
            shown = {entry: overlap[order] for entry, order in named.items()} | shown
            text.finding(
                f"Of {len(overlap)} orders, NCC's is in place {places[NCC]}, GCC's in place {places[GCC]}, "
                f"and the planted one in place {places[PLANTED]}."
            )
        else:
            text.finding(f"The orders score from {overlap.min():.3f} to {overlap.max():.3f}.")
        charts.show(chance_chart(overlap.to_numpy(), shown, lessons.SETUP.goal, 170, "All orders"), "every-order")
        if revealed:
            text.plain("\n".join(f"{entry.title}: {' → '.join(order)}" for entry, order in named.items()))


def _days(context: Sequence[str]) -> None:
    """The dozen rows, shaded where all of `context` is on."""
    days = lessons.dozen()
    on = days.Y[list(TRUE_ORDER)].set_axis(days.row_names) == 1
    shade = (on[list(context)].all(axis=1) & bool(context)).map(
        {True: f"background-color: {tint(BLUE, 0.18)}", False: ""}
    )
    marks = on.map(lambda cell: f"{ON.glyph} {ON.name}" if cell else OFF.glyph)
    st.dataframe(marks.style.apply(lambda _: shade), height="content", row_height=26)


LESSON = frame.Lesson(
    title="GCC and NCC by hand",
    steps={"Count the pairs": count_pairs, "Where they part ways": part_ways, "Try every order": all_orders},
    page="chain_order",
    sample="debian",  # On the planted days the two rules agree, and n moves nothing.
    invitation="Watch them part ways on real data, on Chain order",
)
