"""GCC and NCC by hand on a dozen rows, and then every order of five labels."""

from collections.abc import Sequence

import streamlit as st

from mlcore.analysis import lessons
from mlcore.analysis.chains import orders, pairs, scoring
from mlcore.analysis.chains.editing import starting_order
from mlcore.analysis.chains.settings import Rule, Scoring
from mlcore.data.errors import listed, quoted
from mlcore.data.planted import TRUE_ORDER
from mlcore.figures.chains.orders import two_chains
from mlcore.figures.chains.pairs import matrix_chart
from mlcore.figures.chains.scores import chance_chart
from mlcore.figures.style import BLUE, OFF, ON, tint
from mlcore.ui import charts, jobs, text
from mlcore.ui.lessons import frame


def count_pairs() -> None:
    left, right = frame.columns()
    days, gcc = lessons.dozen(), lessons.parting().gcc
    first, second = gcc.names[:2]
    with left:
        text.plain(
            "Both rules choose an order by counting which labels are on together, and never look at a feature. "
            f"Both start from the strongest pair. With {days.n_rows} days you can count by hand."
        )
        others = [name for name in TRUE_ORDER if name != second]
        revealed = frame.guess(f"Which label is most often on with {quoted(second)}?", others, first)
        if revealed:
            measures = {key: orders.MEASURES[key] for key in ("joint", "agreement", "jaccard")}
            measure = st.selectbox(
                "What counts as together",
                list(measures),
                format_func=measures.__getitem__,
                key="together",
                persist_state="session",
            )
    with right:
        if revealed:
            matrix = pairs.matrix(days, measure, "gcc", "none", Rule())
            text.finding(matrix.finding)
        else:
            text.finding(f"{quoted(second)} is on in {int(days.Y[second].sum())} of the {days.n_rows} days.")
        _days([first, second] if revealed else [second])
        if revealed:
            charts.show(matrix_chart(matrix), "pairs")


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
        revealed = frame.guess("Which label does NCC take?", remaining, parted.ncc.names[at])
        if revealed:
            at = st.slider("Step", 1, len(TRUE_ORDER), at + 1, key="lesson step", persist_state="session") - 1
    with right:
        context = [parted.ncc.label_names[j] for j in parted.ncc.steps[at].context]
        if revealed:
            text.finding(orders.chains(lessons.dozen(), "joint").finding(n))
            for title, made in (("GCC", parted.gcc), ("NCC", parted.ncc)):
                why = orders.explain(made, at, "joint")
                text.plain(f"{title}: {why.finding} {why.back_off}")
        else:
            text.finding(f"The shaded days have {listed(context)} on.")
        _days(context)
        if revealed:
            charts.show(two_chains(parted.gcc, parted.ncc, n), "two-chains")


def all_orders() -> None:
    left, right = frame.columns()
    problem = lessons.days()
    with left:
        if (accuracy := jobs.compute("Scoring every order", lessons.every_order, problem)) is None:
            return
        named = {title: starting_order(problem, title.lower(), Rule()) for title in ("NCC", "GCC")}
        named["The planted order"] = TRUE_ORDER
        places = {title: lessons.place_of(order, accuracy) for title, order in named.items()}
        text.plain(
            f"Back to all {problem.dataset.n_rows} days. With {len(TRUE_ORDER)} labels there are only {len(accuracy)} "
            "orders, so we can score them all. Counts show which labels go together, but not which causes which."
        )
        half = len(accuracy) // 2
        options = ["The best", "In the better half", "In the worse half"]
        answer = options[(places["NCC"] > 1) + (places["NCC"] > half)]
        revealed = frame.guess("Where does NCC's order come?", options, answer)
        if revealed:
            place = st.slider("Look at the order in place", 1, len(accuracy), key="place", persist_state="session")
            named[f"Place {place}"] = accuracy.index[place - 1]
    with right:
        shown = {scoring.BR: scoring.scores(problem, Scoring(), "none").mean()}
        if revealed:
            shown = {title: accuracy[order] for title, order in named.items()} | shown
            text.finding(
                f"Of {len(accuracy)} orders, NCC's is in place {places['NCC']}, GCC's in place {places['GCC']}, "
                f"and the planted one in place {places['The planted order']}."
            )
        else:
            text.finding(f"The orders score from {accuracy.min():.3f} to {accuracy.max():.3f}.")
        charts.show(chance_chart(accuracy.to_numpy(), shown), "every-order")
        if revealed:
            text.plain("\n".join(f"{title}: {' → '.join(order)}" for title, order in named.items()))
            text.caption("The best place was picked by looking at these scores, so its score is a little optimistic.")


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
    sample="planted_chain",
    invitation="Step through both on Chain order",
)
