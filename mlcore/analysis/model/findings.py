"""The sentences of the Model page."""

import pandas as pd

from mlcore.analysis.model.labels import FEWEST_FLAGGED, Counts
from mlcore.analysis.model.leaderboard import TIE, Leaderboard, merit
from mlcore.analysis.model.learning_curve import LearningCurve
from mlcore.analysis.model.mix_ups import MixUps
from mlcore.analysis.model.review import Confirmation, Review
from mlcore.analysis.model.slices import FEWEST_GROUPS, FEWEST_ROWS, Slices
from mlcore.analysis.problem import Problem
from mlcore.evaluation.metrics import FLAT_METRICS
from mlcore.evaluation.significance import Difference
from mlcore.runtime.phrases import counted, listed, quoted

FLOOR = "always giving the commonest labels"
_IN_A_SENTENCE = {"accuracy": "overlap", "hamming_loss": "Hamming loss"}


def metric_name(key: str) -> str:
    title = FLAT_METRICS[key].title
    return _IN_A_SENTENCE.get(key, title[0].lower() + title[1:])


def written(score: float) -> str:
    """Three decimals, or three digits of a small score such as a Hamming loss."""
    return f"{score:.3g}" if 0.0001 <= score < 0.05 else f"{score:.3f}"


def headline(board: Leaderboard, found: Review) -> str:
    """How well the chosen model does, and where not at all."""
    assert board.winner and board.over_floor
    goal, best = board.contest.goal, board.winner
    score, floor = written(best.scores[goal]), written(board.floor[goal])
    said = f"{best.model.title} wins on {metric_name(goal)} with {score}, against {floor} for {FLOOR}."
    if board.over_floor.verdict != "better":
        said = (
            f"No model is a clear gain over {FLOOR}, which scores {floor} on {metric_name(goal)}. "
            f"The winner, {best.model.title}, scores {score}."
        )
    if found.model.name != best.model.name:
        said += f" You chose {found.model.title}, which scores {written(found.plain.scores[goal])}."
    if found.thresholds:
        thresholds = "threshold" if len(found.thresholds) == 1 else f"{len(found.thresholds):,} thresholds"
        said += f" With your {thresholds} it scores {written(found.predictions.scores[goal])}."
    if never := len(_never_found(found)):
        said += f" It never finds {never:,} of the {counted(len(found.labels), 'label')}."
    return said


def so_far(board: Leaderboard) -> str:
    """Empty until a model has its score."""
    if not (ranked := board.ranked()):
        return ""
    goal, best = board.contest.goal, ranked[0]
    return (
        f"So far, with {len(ranked)} of {counted(len(board.entries), 'model')} scored: {best.model.title} has "
        f"{written(best.scores[goal])} on {metric_name(goal)}, against {written(board.floor[goal])} for {FLOOR}."
    )


def board_notes(board: Leaderboard, problem: Problem) -> str:
    """How the scores came about, and why the winner may not be at the top. `problem` is the whole of the data."""
    assert board.winner
    scored, goal = board.contest.problem, board.contest.goal
    rows = counted(len(scored.live), "row")
    rows = f"a sample of {rows}" if len(scored.live) < len(problem.live) else rows
    unit = "it" if problem.dataset.groups is None else "its group"
    notes = [f"Out of fold on {rows}: each is predicted by a model that did not learn from {unit}."]
    ahead = [entry for entry in board.ranked() if merit(entry.scores, goal) > merit(board.winner.scores, goal)]
    if rivals := [entry for entry in ahead if entry.competes]:
        notes.append(
            f"{rivals[0].model.title} leads by {TIE:.1%} at most, and not clearly: a tie, so the simpler wins."
        )
    if ahead and not ahead[0].competes:
        notes.append(f"{ahead[0].model.title} scores higher but does not compete here. Click its bar to use it.")
    elif any(not entry.competes for entry in board.entries):
        notes.append("The palest bars are only for comparison.")
    return " ".join(notes)


def every_label(found: Review) -> str:
    table, never = found.labels, _never_found(found)
    used = table[table["Support"] > 0]
    if not len(used):
        return "No label is on in any scored row."
    if len(never):
        verb = "is" if len(never) == 1 else "are"
        return f"{len(never):,} of {counted(len(table), 'label')} {verb} never found: {listed(never)}."
    low, high = used["F1"].min(), used["F1"].max()
    if f"{low:.2f}" == f"{high:.2f}":
        return f"Every label that occurs has an F1 of {low:.2f}."
    return f"F1 runs from {low:.2f} for {quoted(used['F1'].idxmin())} to {high:.2f} for {quoted(used['F1'].idxmax())}."


def what_to_try(found: Review) -> str:
    advice = "Click a label, in the chart or the table, to see its mistakes and set its threshold."
    if _never_found(found) and found.goal != "macro_f1":
        return f"{advice} The goal Macro-F1 makes rare labels count as much as common ones."
    return advice


def one_label(title: str, counts: Counts) -> str:
    support, wrong = counts.found + counts.missed, counted(counts.false_alarms, "false alarm")
    if not support:
        return f"No scored row has {quoted(title)}, and the model raises {wrong}."
    return f"The model finds {counts.found:,} of the {counted(support, 'row')} with {quoted(title)}, with {wrong}."


def worst_rows(count: int, false_alarms: bool) -> str:
    rows = counted(count, "false alarm") if false_alarms else counted(count, "miss", "misses")
    return f"The {rows} of which the model is surest. A mistake may lie in the labels, and not in the model."


def behind(reasons: pd.Series, title: str) -> str:
    """`reasons` are correlations by feature."""
    if reasons.empty:
        return f"No word or column goes with the probability of {quoted(title)}."
    name = reasons.abs().idxmax()
    way = "higher" if reasons[name] > 0 else "lower"
    return f"The strongest sign of {quoted(title)} is {quoted(name)}: more of it goes with a {way} probability."


def out_of_reach(percent: int) -> str:
    return f"No threshold reaches {percent}% precision on {FEWEST_FLAGGED} rows or more, so nothing changed."


def mix_ups(found: MixUps) -> str:
    if found.counts.empty:
        return "No row has one label missed and another wrongly given."
    missed, given, count = found.counts.index[0], found.counts.columns[0], found.counts.iloc[0, 0]
    if count == 1:
        return "No two labels are mixed up in more than one row."
    return (
        f"The commonest mix-up is {quoted(given)} given where {quoted(missed)} is missed, in {counted(count, 'row')}."
    )


def slices(found: Slices, grouped: bool) -> str:
    if not found.tried:
        enough = f"{FEWEST_ROWS} rows{f' in {FEWEST_GROUPS} groups' if grouped else ''}"
        return f"No category, range or text length has {enough} both inside and outside it, so none could be tested."
    tried = counted(found.tried, "slice")
    if not found.clear:
        return f"Of {tried} tried, none is clearly worse than the other rows."
    worst = found.table.iloc[0]
    return (
        f"Of {tried} tried, {found.clear:,} {'is' if found.clear == 1 else 'are'} clearly worse. The clearest is where "
        f"{worst.name}: {metric_name(found.metric)} is {written(worst['Score'])} on those "
        f"{counted(worst['Rows'], 'row')}, and {written(worst['Other rows'])} on the others."
    )


def learning_curve(curve: LearningCurve) -> str:
    (half, whole), (before, after) = curve.table.index[-2:], curve.table["Score"].iloc[-2:]
    change = (
        f"going from {half:,} to {whole:,} training rows took {metric_name(curve.goal)} from {written(before)} to "
        f"{written(after)}"
    )
    if curve.gain.verdict == "better":
        return f"More labelled rows would probably help: {change}."
    if curve.gain.verdict == "worse":
        return f"More rows like these are unlikely to help: {change}, which is clearly worse."
    most = curve.gain.high if curve.gain.higher_is_better else -curve.gain.low
    if most <= 2 * TIE * after:
        return f"More rows like these would help little: {change}."
    return f"It is unclear whether more rows would help: {change}, which chance could explain."


def confirmation(found: Confirmation, review: Review) -> str:
    live, verdict = written(review.predictions.scores[review.goal]), found.over_floor.verdict
    standing = "no clear gain over" if verdict == "no clear difference" else f"clearly {verdict} than"
    return (
        f"On the {counted(found.rows, 'held-back row')}, {review.model.title} scores {written(found.score.mean)} on "
        f"{metric_name(review.goal)}{_interval(found.score)}, against {live} out of fold. That is {standing} {FLOOR}."
    )


def _interval(score: Difference) -> str:
    """There is none if all rows score alike, which does not make the score certain."""
    if not score.low < score.high:
        return ""
    return f" (95% interval {written(max(score.low, 0))} to {written(min(score.high, 1))})"


def _never_found(found: Review) -> list[str]:
    """The labels that occur and have a recall of 0, the commonest first."""
    table = found.labels
    return list(table[table["Recall"] == 0].sort_values("Support", ascending=False, kind="stable").index)
