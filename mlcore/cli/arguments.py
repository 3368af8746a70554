"""What the command line accepts. The reading options come from the fields of ReadOptions."""

import re
import shlex
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from mlcore.cli import serve
from mlcore.data.options import ReadOptions
from mlcore.evaluation.goals import GOALS

_PAIRS = {"kinds": "COLUMN=KIND", "language_models": "COLUMN=MODEL"}
COMMANDS = {
    "inspect": "say what was read from data files",
    "run": "recompute a saved analysis and write its report and tables",
    "train": "train a model on data files or a saved analysis, and store it",
    "predict": "label the rows of files with a stored model, or with one trained on the spot",
    "evaluate": "score a stored model on a file that has labels",
}


def parse(argv: Sequence[str]) -> Namespace:
    """The arguments, with the function to call in `command` and any reading options in `reading`."""
    command = argv[0] if argv and argv[0] in COMMANDS else "serve"
    parser = _parser(command)
    arguments = parser.parse_intermixed_args(argv if command == "serve" else argv[1:], Namespace(command=command))
    if command == "serve":
        serve.check_options(parser, arguments)
    given = {name: value for name in ReadOptions.model_fields if (value := getattr(arguments, name, None)) is not None}
    try:
        arguments.reading = ReadOptions(**{name: _value(name, value) for name, value in given.items()})
    except ValidationError as error:
        fault = error.errors()[0]
        parser.error(f"{flag(str(fault['loc'][0]))}: {fault['msg']}")
    return arguments


def flag(field: str, value: Any = None) -> str:
    """How to give a reading option, or this value of it, on the command line."""
    name = field.replace("_", "-")
    if value is None or isinstance(value, bool):
        return f"--no-{name}" if value is False else f"--{name}"
    items = value if isinstance(value, tuple) else [value]
    return f"--{name} {shlex.join(map('='.join if field in _PAIRS else str, items))}"


def _parser(command: str) -> ArgumentParser:
    if command == "serve":
        return _serve_parser()
    usage, add_arguments = {
        "inspect": ("FILE ...", _add_inspect),
        "run": ("ANALYSIS --out DIR", _add_run),
        "train": ("FILE ... --out MODEL", _add_train),
        "predict": ("MODEL|ANALYSIS|FILE [NEW ...] --out CSV", _add_predict),
        "evaluate": ("MODEL FILE ...", _add_evaluate),
    }[command]
    parser = ArgumentParser(
        f"labelweave {command}", f"%(prog)s {usage} [options]", COMMANDS[command].capitalize() + "."
    )
    add_arguments(parser)
    _add_reading(parser)
    return parser


def _add_inspect(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="data files, or a saved analysis")


def _add_run(parser: ArgumentParser) -> None:
    parser.add_argument("analysis", type=Path, metavar="ANALYSIS", help="a .labelweave file, or a data file")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="the folder to write to")
    parser.add_argument("--rows", action="store_true", help="allow individual rows in the report and tables")
    _add_dask(parser)


def _add_train(parser: ArgumentParser) -> None:
    _add_inspect(parser)
    parser.add_argument("--out", required=True, type=Path, metavar="MODEL", help="the .lwmodel file to write")
    _add_model(parser)


def _add_predict(parser: ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="MODEL", help="a .lwmodel, .labelweave or data file")
    parser.add_argument("files", nargs="*", type=Path, metavar="NEW", help="new rows; else the unlabelled ones")
    parser.add_argument("--out", required=True, type=Path, metavar="CSV", help="a .csv or .xlsx file, or -")
    _add_model(parser)
    parser.add_argument("--top", type=_count, default=0, metavar="K", help="add the K likeliest labels of each row")
    for name, columns in (("label", "the 0/1 and the score of each label"), ("own", "the new file's own columns")):
        parser.add_argument(
            f"--no-{name}-columns", dest=f"{name}_columns", action="store_false", help=f"leave out {columns}"
        )


def _add_evaluate(parser: ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="MODEL", help="a .lwmodel file")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="rows with their labels")
    about = "exit with code 4 if the score is worse than this"
    parser.add_argument("--at-least", type=_share, metavar="SCORE", help=about)
    about = f"the metric that --at-least tests, by default the model's goal: {', '.join(GOALS)}"
    parser.add_argument("--goal", choices=GOALS, metavar="GOAL", help=about)


def _add_model(parser: ArgumentParser) -> None:
    about = f"what to be good at: {', '.join(GOALS)}; accuracy is the Jaccard overlap, and the default"
    parser.add_argument("--goal", choices=GOALS, metavar="GOAL", help=about)
    about = "such as forest, ncc, ildlr or a pinned order's name; by default the best for the goal"
    parser.add_argument("--model", metavar="NAME", help=about)


def _count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError("give a whole number from 0")
    return int(text)


def _share(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise ArgumentTypeError("give a number from 0 to 1")


def _serve_parser() -> ArgumentParser:
    commands = "\n".join(f"  labelweave {name:9}{about}" for name, about in COMMANDS.items())
    about = f"Open the app in a browser. Other commands, each with its own --help:\n\n{commands}"
    parser = ArgumentParser(
        "labelweave", "%(prog)s [FILE ...] [options]", about, formatter_class=RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="data files or a saved analysis to open")
    serve.add_options(parser)
    _add_dask(parser)
    _add_reading(parser)
    return parser


def _add_dask(parser: ArgumentParser) -> None:
    parser.add_argument("--dask", metavar="ADDRESS", help="run the cells of studies on this Dask scheduler")


def _add_reading(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading options, which overrule the reader")
    for name, schema in ReadOptions.model_json_schema()["properties"].items():
        form = schema.get("anyOf", [schema])[0]
        settings: dict[str, Any] = {"metavar": name.rpartition("_")[2].upper()}
        if form["type"] == "boolean":
            settings = {"action": BooleanOptionalAction}
        elif form["type"] == "array":
            settings = {"nargs": "+", "metavar": _PAIRS.get(name, "NAME")}
        elif all(word.isidentifier() for word in form.get("enum", [""])):
            settings = {"metavar": "|".join(form["enum"])}
        group.add_argument(flag(name), help=schema["description"].replace("%", "%%"), **settings)


def _value(name: str, value: Any) -> Any:
    if isinstance(value, list) and len(value) == 1:
        value = re.split(r",(?=\S)", value[0])
    if name in _PAIRS:
        return [pair.rsplit("=", 1) for pair in value]
    return "\t" if name == "delimiter" and value in ("tab", r"\t") else value
