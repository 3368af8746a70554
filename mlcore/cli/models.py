"""The commands that train a model, label rows with it and score it."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from mlcore.analysis.export.labelling import choose_model
from mlcore.analysis.predict import findings
from mlcore.analysis.predict.labelling import Labelled, Totals, in_batches, label_rows, unlabelled_rows
from mlcore.analysis.work import Work
from mlcore.cli.inputs import keep_embeddings, open_work
from mlcore.cli.labels_file import Layout, csv_chunks, excel_file
from mlcore.cli.terminal import check_outputs, progress_bar, say, write_files
from mlcore.data.errors import DataError
from mlcore.data.options import ReadOptions
from mlcore.data.schema import Schema
from mlcore.data.uploaded import Uploaded
from mlcore.evaluation.metrics import FLAT_METRICS
from mlcore.export import saved
from mlcore.reading.new_rows import NewRows, schema_of, stream_new_rows
from mlcore.runtime.cache import forget
from mlcore.runtime.phrases import counted, listed
from mlcore.runtime.progress import step
from mlcore.stored.contents import kept_of_the_data
from mlcore.stored.file import SUFFIX, is_stored_model
from mlcore.stored.model import StoredModel, load_model, renamed_labels, stored_model

BELOW_THE_BAR = 4
MOST_NOTES = 10
FIRST_ROWS = 2000
# What the training rows cannot settle about another file.
NEW_FILE_OPTIONS = ("sheet", "encoding", "day_first")

# A model, the first rows of each file to label, and all of their rows in batches.
Task = tuple[StoredModel, list[NewRows], Iterable[NewRows]]


def train(arguments: Namespace) -> int:
    check_outputs([arguments.out], arguments.files)
    model = _trained(open_work(arguments.files, arguments.reading), arguments, measured=True)
    write_files({arguments.out: model.to_bytes()}, arguments.files)
    print(f"Wrote {arguments.out}. {model.describe()}")
    say(kept_of_the_data(model.labeller))
    return 0


def predict(arguments: Namespace) -> int:
    out, inputs = arguments.out, [arguments.source, *arguments.files]
    if out.suffix.lower() not in ("", ".csv", ".txt", ".xlsx"):
        raise DataError(f"Labels are written as CSV or Excel, not as {out.suffix}. Give --out a .csv or .xlsx file.")
    if str(out) != "-":
        check_outputs([out], inputs)
    model, starts, batches = _from_stored(arguments) if is_stored_model(arguments.source) else _from_data(arguments)
    totals, layout = Totals(), Layout.of(starts, arguments.own_columns, arguments.label_columns, arguments.top)
    labelled = _labelled(model, batches, totals)
    with progress_bar("Labelling"):
        chunks = [excel_file(labelled, layout)] if out.suffix.lower() == ".xlsx" else csv_chunks(labelled, layout)
        if str(out) == "-":
            sys.stdout.buffer.writelines(chunks)
        else:
            write_files({out: chunks}, inputs)
    for sentence in (
        findings.labelled_file(model.card.title, totals),
        *list(totals.notes)[:MOST_NOTES],
        findings.unlike_file(totals),
    ):
        if sentence:
            say(sentence)
    return 0


def evaluate(arguments: Namespace) -> int:
    model = _load(arguments.source)
    with progress_bar("Scoring"):
        found = model.evaluate(arguments.files, _only_for_new_files(arguments))
    print(f"{model.describe()}\n\nOn {counted(found.rows, 'labelled row')}:")
    for key, metric in FLAT_METRICS.items():
        earlier = f"  ({model.card.scores[key]:.4f} out of fold)" if key in model.card.scores else ""
        print(f"  {metric.title:18}{found.scores[key]:.4f}{earlier}")
    if found.unseen:
        say(f"The model was not trained on {listed(found.unseen)}, so each use counts as a miss.")
    goal, bar = arguments.goal or model.card.goal, arguments.at_least
    score, metric = found.scores[goal], FLAT_METRICS[goal]
    if bar is None or (score >= bar if metric.higher_is_better else score <= bar):
        return 0
    say(f"{metric.title} is {score:.6g}, which is worse than {bar:g}.")
    return BELOW_THE_BAR


def _trained(work: Work, arguments: Namespace, measured: bool) -> StoredModel:
    analysis = work.analysis.replace(goal=arguments.goal or work.analysis.goal)
    with progress_bar("Training"):
        with step(0, 0.5):
            chosen = choose_model(work.mended, analysis, arguments.model)
        with step(0.5, 1):
            model = stored_model(chosen, analysis.goal, analysis.model.thresholds, renamed_labels(work), measured)
    forget()  # the training rows' numbers and scores, which can be far larger than the model
    return model


def _load(path: Path) -> StoredModel:
    model = load_model(path)
    keep_embeddings(model.schema.kinds)
    return model


def _from_stored(arguments: Namespace) -> Task:
    if not arguments.files:
        raise DataError(f"A {SUFFIX} file holds no rows. Give a file of new rows after it.")
    model = _load(arguments.source)
    if arguments.goal not in (None, model.card.goal) or arguments.model not in (None, model.card.name):
        raise DataError(
            f"{arguments.source} was trained with --model {model.card.name} and --goal {model.card.goal}. "
            "To change either, train it again."
        )
    options = _only_for_new_files(arguments)
    return model, _starts(arguments.files, model.schema, options), _stream(model, arguments.files, options)


def _from_data(arguments: Namespace) -> Task:
    """The reading options describe a data file. A saved analysis has its own, so there they describe the new rows."""
    if arguments.source.suffix.lower() == saved.SUFFIX:
        options, work = _only_for_new_files(arguments), open_work([arguments.source], ReadOptions())
    else:
        work = open_work([arguments.source], arguments.reading)
        options = ReadOptions(day_first=arguments.reading.day_first)
    if not arguments.files:
        rows = _alone(unlabelled_rows(work.mended))
        return _trained(work, arguments, measured=False), [rows], [rows]
    starts = _starts(arguments.files, schema_of(work.dataset), options)
    model = _trained(work, arguments, measured=False)
    return model, starts, _stream(model, arguments.files, options)


def _only_for_new_files(arguments: Namespace) -> ReadOptions:
    if arguments.reading.model_dump(exclude_defaults=True).keys() - set(NEW_FILE_OPTIONS):
        raise DataError(
            f"{arguments.source} holds its own reading choices. Leave out the reading options, apart from --sheet, "
            "--encoding and --day-first for the new rows."
        )
    return arguments.reading


def _starts(paths: list[Path], schema: Schema, options: ReadOptions) -> list[NewRows]:
    """The first rows of each file. So one that does not fit is refused before anything is trained or written."""
    return [rows for path in paths for rows in islice(stream_new_rows(path, schema, FIRST_ROWS, options), 1)]


def _stream(model: StoredModel, paths: list[Path], options: ReadOptions) -> Iterator[NewRows]:
    return stream_new_rows(paths, model.schema, model.labeller.batch_rows, options)


def _alone(rows: NewRows) -> NewRows:
    """Without the table's other rows."""
    whole = rows.uploaded
    return replace(rows, uploaded=Uploaded.of(lambda: whole.cells.iloc[whole.positions], len(whole.positions)))


def _labelled(model: StoredModel, batches: Iterable[NewRows], totals: Totals) -> Iterator[Labelled]:
    for batch in batches:
        for rows in in_batches(batch, model.labeller.batch_rows):
            with step(0, 0, f"{totals.rows:,} rows"):
                labelled = label_rows(model.labeller, rows)
            totals.add(labelled)
            yield labelled
    if not totals.rows:
        raise DataError("The file has no rows to label.")
