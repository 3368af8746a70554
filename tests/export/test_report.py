import html
from dataclasses import replace

import pytest

from mlcore.analysis.chains import scoring
from mlcore.analysis.chains.setup import Setup
from mlcore.analysis.problem import flat_problem
from mlcore.export.bundle import bundle
from mlcore.export.report import build_report, chosen_parts, report_html
from tests.export.examples import decided, upload


@pytest.fixture(scope="module")
def work():
    return decided(upload())


def body(report):
    return report_html(report).decode().rpartition("<body>")[2]


def test_it_covers_what_the_user_worked_on(work):
    assert chosen_parts(upload()) == ["chains", "model"]
    assert chosen_parts(work) == ["chains", "incomplete", "model"]


def test_it_has_the_pages_numbers_and_the_settings(work):
    report, chains = build_report(work, {}), work.analysis.chains
    problem = flat_problem(work.dataset, work.analysis)
    accuracy = scoring.scores(problem, Setup.of(work.analysis, problem), chains.order).mean()
    assert f"Your order {accuracy:.3f}" in html.unescape(body(report))
    assert report.settings.at["evaluation.seed", "value"] == "7"
    assert not report.failures
    chains_only = replace(work, analysis=work.analysis.changed("export.parts", ["chains"]))
    assert not build_report(chains_only, {}).settings.index.str.startswith(("hierarchy", "benchmark")).any()


def test_rows_appear_only_when_allowed(work):
    report = build_report(work, {})
    assert "day-" not in body(report)
    assert not any(b"day-" in content for name, content in bundle(work, report).items() if name.endswith(".csv"))
    assert "day-003" in body(build_report(work, {}, rows=True))


def test_names_stay_text(work):
    page = body(build_report(work, {}))
    assert "&lt;b&gt;jam&lt;/b&gt;" in page and "<b>jam" not in page
    assert page.count("</script>") == page.count("<script")


def test_a_part_that_fails_is_reported_and_the_rest_go_on(work):
    analysis = work.analysis.changed("export.parts", ("chains", "benchmark")).changed("benchmark.datasets", ())
    report = build_report(replace(work, analysis=analysis), {})
    assert list(report.parts) == ["Data", "Chains"]
    assert "Benchmark could not be computed" in report.failures[0] and report.failures[0] in body(report)


def test_with_rows_it_has_the_out_of_fold_predictions(work):
    report = build_report(work, {}, rows=True)
    table = next(table for title, table in report.tables().items() if title.endswith("Out-of-fold predictions"))
    live = flat_problem(work.mended, work.analysis).live
    assert list(table.index) == list(work.mended.row_names[live])
    assert f"labels of {len(live)} rows" in body(report)
    assert not any("Out-of-fold" in title for title in build_report(work, {}).tables())
