"""The benchmark's part of the report."""

from collections.abc import Mapping

from mlcore.analysis.benchmark import findings
from mlcore.analysis.benchmark.plan import plan_benchmark
from mlcore.analysis.benchmark.standings import standings
from mlcore.analysis.study import run_study
from mlcore.analysis.work import Work
from mlcore.data.errors import DataError
from mlcore.export.section import Section
from mlcore.figures.benchmark.standings import critical_difference_chart, scores_chart, trade_off_chart


def sections(work: Work, others: Mapping[str, Work]) -> tuple[list[Section], list[str]]:
    """The sections, and what could not be computed."""
    plan = plan_benchmark(work, others)
    if not (plan.problems and plan.methods):
        raise DataError(" ".join(plan.refusals) or "The benchmark has no dataset or no method.")
    found = standings(plan, run_study(plan.problems, plan.methods), work.analysis)
    parts = [Section("Scores by dataset", f"{found.metric.title} on each dataset.", scores_chart(found))]
    if found.ranking:
        parts.insert(0, Section("Ranks", findings.ranks(found), critical_difference_chart(found)))
        parts.append(Section("Time against score", findings.trade_off(found), trade_off_chart(found)))
    return parts, [*plan.refusals, *findings.failures(found)]
