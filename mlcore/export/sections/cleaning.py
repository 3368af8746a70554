"""The report's sections on cleaning labels."""

from dataclasses import replace

from mlcore.analysis import held_back
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.cleaning import decisions, findings, queue
from mlcore.analysis.cleaning.audit import audit, scope_of
from mlcore.analysis.cleaning.effect import before_and_after, effect, use_of
from mlcore.analysis.cleaning.mending import mended
from mlcore.data.dataset import Dataset
from mlcore.export.section import Section
from mlcore.figures.cleaning.suspects import mistakes_by_label

LISTED = 300


def sections(as_read: Dataset, analysis: Analysis, rows: bool) -> list[Section]:
    """The list of suspects shows individual rows, so it appears only if `rows`."""
    if not as_read.features.shape[1]:
        return []
    scope = scope_of(mended(as_read, analysis.cleaning.applied), analysis)
    found, table = audit(scope.problem, scope), decisions.decision_table(as_read, analysis)
    left = queue.undecided(found, table)
    chart = mistakes_by_label(queue.by_label(found.dataset, left)) if len(left) else None
    if chart and rows:
        chart = replace(chart, table=findings.suspect_table(found.dataset, left.head(LISTED)))
    parts = [Section("Suspect labels", f"{findings.remaining(left, not table.empty)} {findings.method(found)}", chart)]
    if not table.empty or analysis.cleaning.applied.names:
        changes = findings.vocabulary_changes(as_read, analysis.cleaning.applied).values()
        parts.append(Section("Mended labels", " ".join([findings.progress(table), *changes]).strip()))
    before, after = before_and_after(as_read, analysis)
    if held_back.was_used(analysis, before, *use_of(analysis)):
        finding = findings.effect(effect(before, after, analysis.goal))
        parts.append(Section("Before and after mending", f"{finding} {held_back.uses_in_words(analysis)}"))
    return parts
