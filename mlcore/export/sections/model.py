"""The report's sections on the model."""

import pandas as pd

from mlcore.analysis import held_back
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.model import findings, labels
from mlcore.analysis.model.leaderboard import contest_of, leaderboard
from mlcore.analysis.model.learning_curve import learning_curve
from mlcore.analysis.model.methods import offered_models, whole_problem
from mlcore.analysis.model.mix_ups import mix_ups
from mlcore.analysis.model.review import Review, chosen_model, confirmation, confirmed_for, review
from mlcore.analysis.model.slices import weak_slices
from mlcore.analysis.rows import titles
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DataError
from mlcore.export.section import Section
from mlcore.figures.model import labels as label_figures
from mlcore.figures.model import scores as score_figures
from mlcore.runtime.phrases import counted
from mlcore.runtime.progress import step

REPORTED_ROWS = 10
MOST_SCORED_CELLS = 200_000  # a workbook of more takes longer to write than the rest of the report


def sections(dataset: Dataset, analysis: Analysis, rows: bool) -> list[Section]:
    """The worst mistakes and the predictions name individual rows, so they appear only if `rows`."""
    if not dataset.features.shape[1]:
        return []
    contest, problem = contest_of(dataset, analysis), whole_problem(dataset, analysis)
    with step(0, 0.5):
        board = leaderboard(contest)
    assert board.winner
    with step(0.5, 0.6):
        model = chosen_model(offered_models(dataset, analysis), analysis, board.winner.model)
        found = review(contest, model, analysis.model.thresholds)
        pairs, slices = mix_ups(found.predictions), weak_slices(found.predictions, found.goal)
    said = f"{findings.headline(board, found)} {findings.board_notes(board, problem)}"
    made = [
        Section("Leaderboard", said, score_figures.leaderboard_chart(board, model.name)),
        Section("Every label", findings.every_label(found), label_figures.labels_chart(found.labels)),
        *_one_label(found, found.position(analysis.label), rows),
        Section("Mix-ups", findings.mix_ups(pairs), None if pairs.counts.empty else label_figures.mix_ups_chart(pairs)),
        Section(
            "Weak slices",
            findings.slices(slices, dataset.groups is not None),
            None if slices.table.empty else score_figures.slices_chart(slices),
        ),
    ]
    with step(0.6, 0.9):
        made.append(_learning_curve(found))
    if rows:
        made.append(_out_of_fold(found))
    if len(problem.held_back) and held_back.was_used(analysis, problem, *confirmed_for(found)):
        with step(0.9, 1):
            said = findings.confirmation(confirmation(problem, model.method, found.goal, found.thresholds), found)
        made.append(Section("The model on the held-back rows", f"{said} {held_back.uses_in_words(analysis)}"))
    return made


def _one_label(found: Review, label: int, rows: bool) -> list[Section]:
    title, predictions = found.labels.index[label], found.predictions
    counts, reasons = labels.counts(predictions, label), labels.reasons(found.plain, label)
    curve = label_figures.precision_recall_chart(labels.threshold_curve(predictions, label), counts, title)
    made = [Section("One label", findings.one_label(title, counts), curve)]
    if len(reasons):
        said = findings.behind(reasons, title)
        made.append(Section("What lies behind it", said, label_figures.label_reasons_chart(reasons, title)))
    for heading, false_alarms in (("Its worst false alarms", True), ("Its worst misses", False)) if rows else ():
        positions, chances = (each[:REPORTED_ROWS] for each in labels.worst_rows(predictions, label, false_alarms))
        if len(positions):
            worst = pd.Series(chances, pd.Index(titles(predictions.problem.dataset, positions), name="Row"))
            said = findings.worst_rows(len(worst), false_alarms)
            made.append(Section(heading, said, label_figures.worst_rows_chart(worst, title)))
    return made


def _out_of_fold(found: Review) -> Section:
    table = found.table(with_scores=found.predictions.on.size <= MOST_SCORED_CELLS)
    said = f"The recorded and the predicted labels of {counted(len(table), 'row')} are among the report's tables."
    return Section("Out-of-fold predictions", said, own_table=table)


def _learning_curve(found: Review) -> Section:
    try:
        curve = learning_curve(found.predictions.problem, found.model.method, found.goal)
    except DataError as error:
        return Section("Learning curve", str(error))
    return Section("Learning curve", findings.learning_curve(curve), score_figures.learning_curve_chart(curve))
