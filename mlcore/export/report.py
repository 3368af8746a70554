"""A report in one HTML file that needs no network."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from plotly.offline import get_plotlyjs

from mlcore.analysis.analysis import Analysis, HeldBack
from mlcore.analysis.work import Work
from mlcore.data.errors import DataError
from mlcore.export.link import flatten
from mlcore.export.pages import DATA_PART, PARTS
from mlcore.export.row_settings import row_settings
from mlcore.export.section import Section
from mlcore.export.tables import flat
from mlcore.runtime.progress import track
from mlcore.samples.catalogue import SAMPLES

SHOWN_CELLS = 2000
SETTING_CHARACTERS = 10_000


@dataclass(frozen=True)
class Report:
    """`parts` holds each part's sections by its title. `failures` says what could not be computed."""

    title: str
    origin: str
    parts: dict[str, list[Section]]
    settings: pd.DataFrame
    failures: tuple[str, ...]

    def tables(self) -> dict[str, pd.DataFrame]:
        """The numbers of each section, and the settings, under distinct names."""
        sections = [each for part in self.parts.values() for each in part if each.table is not None]
        named = {f"{i:02} {each.title}": each.table for i, each in enumerate(sections, 1)}
        return named | {"Settings": self.settings}


def chosen_parts(work: Work) -> list[str]:
    """Until the user chooses: the parts that suit the dataset, and those of the pages that they have worked on."""
    analysis = work.analysis
    if analysis.export.parts is not None:
        return [key for key in PARTS if key in analysis.export.parts]
    return [key for key, part in PARTS.items() if part.expected(work.mended) or analysis.at(key) != Analysis().at(key)]


def build_report(work: Work, others: Mapping[str, Work], rows: bool = False) -> Report:
    """Compute the chosen parts. One that fails is reported and the rest go on. `rows` allows individual rows."""
    parts, failures = {}, []
    for part in track([DATA_PART, *(PARTS[key] for key in chosen_parts(work))]):
        try:
            sections, failed = part.sections(work, others, rows)
        except DataError as error:
            sections, failed = [], [f"{part.title} could not be computed. {error}"]
        failures += failed
        if sections:
            parts[part.title] = sections
    return Report(work.dataset.name, _origin(work), parts, _settings(work, rows), tuple(failures))


def report_html(report: Report) -> bytes:
    """Plotly is inlined, and the page's security policy forbids every request."""
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    environment.filters["figure"] = lambda figure: json.loads(figure.to_json())
    environment.filters["table"] = _table_html
    page = environment.get_template("report.html").render(report=report, plotly=get_plotlyjs(), shown_cells=SHOWN_CELLS)
    return page.encode(errors="replace")


def _table_html(table: pd.DataFrame) -> str:
    return flat(table).to_html(index=False, border=0, na_rep="", float_format="{:.4g}".format, escape=True)


def _origin(work: Work) -> str:
    sample = SAMPLES.get(work.analysis.sample or "")
    return sample.credit if sample else f"Read from {', '.join(source.name for source in work.sources)}."


def _settings(work: Work, rows: bool) -> pd.DataFrame:
    """Those of the parts in the report. A benchmark uses the settings of every family."""
    parts = chosen_parts(work)
    unused = set() if "benchmark" in parts else set(PARTS).difference(parts)
    analysis = work.analysis.replace(
        sources=(), tabs={}, lessons={}, held_back=HeldBack(uses=work.analysis.held_back.uses)
    )
    private = () if rows else row_settings(analysis)
    values = {
        path: "(names rows, so left out)" if path in private else _shortened(value)
        for path, value in flatten(analysis).items()
        if value not in (None, "", [], {}) and path.partition(".")[0] not in unused
    }
    return pd.Series(values, name="value").rename_axis("setting").to_frame()


def _shortened(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= SETTING_CHARACTERS else f"{text[:SETTING_CHARACTERS]}… (whole in the saved analysis)"
