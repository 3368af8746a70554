"""Which methods a benchmark runs, on which datasets."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.catalogue import FAMILIES, PAPERS, families_for, methods
from mlcore.analysis.held_back import scores_held_back_rows, use_key
from mlcore.analysis.method import Method
from mlcore.analysis.problem import Problem
from mlcore.analysis.work import Work, sample_work
from mlcore.data.errors import DataError
from mlcore.samples.catalogue import SAMPLES

OPENING_METHODS = 4


@dataclass(frozen=True)
class Plan:
    """The arguments of `run_study`, and why any chosen dataset is not among them.

    uses: for each of the visitor's datasets whose held-back rows get scored, by its key, the key of that use.
    """

    problems: tuple[Problem, ...]
    methods: tuple[Method, ...]
    refusals: tuple[str, ...]
    uses: dict[str, str] = field(default_factory=dict)


def offered_datasets(family_key: str, works: Mapping[str, Work]) -> list[str]:
    """The keys of the uploads among `works`, and of the samples, that the family applies to."""
    family = FAMILIES[family_key]
    own = [key for key, work in works.items() if work.sources and key == work.key]
    return [key for key in own if family in families_for(works[key].dataset)] + [
        key for key, sample in SAMPLES.items() if sample.hierarchical or not family.needs_hierarchy
    ]


def chosen_datasets(work: Work, others: Mapping[str, Work]) -> list[str]:
    """Until the user chooses: the open dataset and the samples made for the family."""
    settings = work.analysis.benchmark
    offered = offered_datasets(settings.family, {**others, work.key: work})
    if settings.datasets is not None:
        return [key for key in dict.fromkeys(settings.datasets) if key in offered]
    suited = {
        key for key, sample in SAMPLES.items() if sample.hierarchical == FAMILIES[settings.family].needs_hierarchy
    }
    return [key for key in offered if key == work.key or key in suited]


def chosen_methods(analysis: Analysis) -> list[str]:
    settings = analysis.benchmark
    offered = list(methods(settings.family, analysis))
    if settings.methods is None:
        return offered[:OPENING_METHODS]
    return [key for key in dict.fromkeys(settings.methods) if key in offered]


def plan_benchmark(work: Work, others: Mapping[str, Work]) -> Plan:
    """The benchmark of `work`'s analysis. All datasets are divided by its folds and seed, or by the paper's."""
    analysis = work.analysis
    family, evaluation = FAMILIES[analysis.benchmark.family], analysis.evaluation
    chosen = tuple(map(methods(family.key, analysis).__getitem__, chosen_methods(analysis)))
    if analysis.benchmark.paper:
        chosen = PAPERS[family.key].methods
        evaluation = PAPERS[family.key].evaluation.replace(seed=evaluation.seed, max_rows=evaluation.max_rows)
    problems: dict[str, Problem] = {}
    refusals, uses = [], {}
    for key in chosen_datasets(work, others):
        # Other samples start afresh, because a link or a saved file does not carry their analyses.
        each = work if key == work.key else sample_work(key) if key in SAMPLES else others[key]
        # Each dataset holds back its own rows, unless the paper's protocol says otherwise.
        own = (
            {} if analysis.benchmark.paper else each.analysis.evaluation.model_dump(include={"held_back", "keep_split"})
        )
        try:
            problem = family.problem(each.mended, each.analysis.replace(evaluation=evaluation.replace(**own)))
            problem.require_features()
        except DataError as error:
            refusals.append(f"{each.dataset.name} is left out. {error}")
            continue
        if not analysis.benchmark.paper:
            problem = replace(problem, published=None)  # a published test split is held back like any other
        if each is work or key not in SAMPLES:
            usual = family.problem(each.mended, each.analysis)
            if scores_held_back_rows(problem, usual):
                uses[key] = use_key(each.analysis, usual, chosen, evaluation)
        names = (f"{each.dataset.name} ({copy})" if copy > 1 else each.dataset.name for copy in count(1))
        name = next(name for name in names if name not in problems)
        problems[name] = _called(problem, name)
    # The smallest go first, so that there is soon something to look at.
    return Plan(tuple(sorted(problems.values(), key=lambda problem: len(problem.live))), chosen, tuple(refusals), uses)


def _called(problem: Problem, name: str) -> Problem:
    dataset = problem.dataset
    if name == dataset.name:
        return problem
    return replace(problem, dataset=replace(dataset, name=name).known_as(dataset.digest, name))
