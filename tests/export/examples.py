"""A small upload with a bit of everything, and an analysis of it with decisions on every page."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mlcore.analysis.chains.settings import Pin
from mlcore.analysis.work import read_work
from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from mlcore.samples.planted import TRUE_ORDER, planted_chain

LABELS = ("=rain", "<b>jam</b>", "late", "</script>", "数据")
READING = ReadOptions(labels=LABELS, id_column="day")


def table(rows=120, seed=0):
    days = planted_chain(rows, seed=seed)
    features = days.table.iloc[:, :5].assign(season=np.resize(["wet", "dry", "mild"], rows))
    labels = days.Y[list(TRUE_ORDER)].astype(int).set_axis(LABELS, axis=1)
    return pd.concat([features, labels], axis=1).set_axis(pd.Index([f"day-{i:03}" for i in range(rows)], name="day"))


def source(frame=None, name="days.csv"):
    return Source(name, (table() if frame is None else frame).to_csv().encode())


def upload(token="", **more):
    return read_work([source(table(**more))], READING, token)


def decided(work):
    analysis = work.analysis
    for path, value in {
        "evaluation.seed": 7,
        "evaluation.folds": 3,
        "chains.rule.n": 3,
        "chains.order": LABELS[::-1],
        "chains.pins": (Pin(name="mine", order=(*LABELS[1:], LABELS[0])),),
        "chains.traced_row": "day-001",
        "incomplete.mask.share": 0.3,
        "incomplete.mask.cells": (("day-002", "late"),),
        "incomplete.accepted": (("day-003", "late"),),
        "incomplete.rejected": (("day-004", "=rain"),),
        "incomplete.row": "day-005",
    }.items():
        analysis = analysis.changed(path, value)
    return replace(work, analysis=analysis)
