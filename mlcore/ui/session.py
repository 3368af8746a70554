"""What one browser tab has open, of its visitor's works."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.carrying import carried
from mlcore.analysis.work import Work
from mlcore.data.errors import DataError
from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from mlcore.runtime.digest import digest
from mlcore.samples.catalogue import DEFAULT_SAMPLE, SAMPLES
from mlcore.workspace.policy import Policy
from mlcore.workspace.visitor import Visitor
from mlcore.workspace.workspace import Workspace

# The entries of `Analysis.tabs` that hold the reader's place in the lessons begin so.
LESSON_TABS, LESSON_STEP = "learn", "step of "


@dataclass
class Session:
    """works: shared by the tabs of one browser. By default, those of a new visitor, in memory.

    lost: the dataset that was open has been closed elsewhere, and the page has yet to say so.
    """

    works: Visitor = field(default_factory=lambda: Visitor(Workspace(Policy(folder=None))))
    current: str = DEFAULT_SAMPLE
    lost: bool = False

    @classmethod
    def resume(cls, workspace: Workspace, token: str | None) -> "Session":
        """A new tab, on the dataset that its visitor last had open."""
        session = cls(Visitor(workspace, token))
        last = workspace.database.last_opened(session.works.id)
        # A dashboard that was started again on newer data opens on that.
        outdated = workspace.opening and last not in (*SAMPLES, *session.uploads())
        session.current = last if last and session.works.can_open(last) and not outdated else session._fallback()
        return session

    @property
    def token(self) -> str:
        return self.works.token

    @property
    def work(self) -> Work:
        self.check_current()
        return self.work_on(self.current)

    def work_on(self, key: str) -> Work:
        return self.works.record(key).work

    def check_current(self) -> None:
        if not self.works.can_open(self.current):
            self.current, self.lost = self._fallback(), True

    def update(self, function: Callable[[Analysis], Analysis], key: str | None = None) -> None:
        """Change the open analysis, or that of `key`, as it now stands, whichever tab changed it last."""
        with self.works.lock:
            if self.works.can_open(key) if key else self._still_open():
                self.works.update(key or self.current, function)

    def undo(self) -> None:
        with self.works.lock:
            if self._still_open():
                self.works.undo(self.current)

    def last_change(self) -> str | None:
        self.check_current()
        return self.works.record(self.current).history.last()

    def switch_to(self, key: str) -> None:
        """Open another dataset. The reader's progress in the lessons comes along."""
        before = self._analysis_in_memory()
        self.current, self.lost = key, False
        if before and _with_lessons_of(before, Analysis()) != Analysis():
            self.update(lambda analysis: _with_lessons_of(before, analysis))

    def uploads(self) -> list[str]:
        """The keys of the datasets that are this visitor's alone."""
        return [key for key, heading in self.works.headings().items() if heading.private]

    def titles(self) -> dict[str, str]:
        """Everything that can be opened, uploads first, under distinct titles."""
        titles: dict[str, str] = {}
        for key, heading in self.works.headings().items():
            if key not in SAMPLES:
                name = heading.name if key == heading.origin else f"{heading.name}, as you had it"
                numbered = (f"{name} ({copy})" if copy > 1 else name for copy in count(1))
                titles[key] = next(title for title in numbered if title not in titles.values())
        return titles | {key: f"Sample: {sample.title}" for key, sample in SAMPLES.items()}

    def start_of(self, key: str) -> Analysis | None:
        """The analysis that every visitor has of this dataset at first; None if others do not have it."""
        opening = self.works.workspace.opening
        if opening and key == opening.key and key not in self.uploads():
            return opening.analysis
        return Analysis(sample=key) if key in SAMPLES else None

    def reading_for(self, sources: Sequence[Source]) -> ReadOptions:
        """The corrections already made to how these very files are read."""
        before = self._openable(digest(tuple(sources))[:16])
        return before.analysis.reading if before else ReadOptions()

    def adopt(self, work: Work, replacing: str | None = None) -> None:
        """Open freshly read files, keeping the decisions made on them before, or a saved analysis with its own.

        replacing: the key of a dataset that these files add to. Its decisions move to them, and it is closed.
        """
        with self.works.lock:
            self.works.refresh()
            if work.saved_with is not None:
                self.restore(*(replace(each, saved_with=None) for each in (*work.saved_with, work)))
            elif replacing and (before := self._openable(replacing)) and before.key != work.key:
                self.restore(carried(before, work), replacing=replacing)
            else:
                self._adopt_reading(work)

    def restore(self, *works: Work, replacing: str | None = None) -> None:
        """Keep these analyses and open the last. Any that they would cost handiwork is set aside, not lost."""
        with self.works.lock:
            aside = {key: before for work in works for key, before in self.works.displaced_by(work).items()}
            self.works.put(aside | {work.key: self._with_uses(work) for work in works}, replacing)
            self.current, self.lost = works[-1].key, False

    def take_new_rows(self, sources: tuple[Source, ...]) -> None:
        """Keep files to be labelled with the open dataset."""
        with self.works.lock:
            if self._still_open():
                self.works.take_new_rows(self.current, sources)

    def close(self, key: str) -> None:
        self.works.close(key)
        if not self.works.can_open(self.current):
            self.current = self._fallback()

    def _adopt_reading(self, work: Work) -> None:
        opened = self.works.headings().get(self.current)
        key = self.current if opened and opened.origin == work.key else work.key
        if key in self.works:
            work = carried(self.works[key], work)
        elif shown := self._analysis_in_memory():
            # A benchmark is about several datasets, so its choices outlast the one that happened to be open.
            work = replace(work, analysis=_with_lessons_of(shown, work.analysis.replace(benchmark=shown.benchmark)))
        self.works.put({key: work})
        self.current, self.lost = key, False

    def _with_uses(self, work: Work) -> Work:
        """Going back to an earlier analysis does not make the held-back rows unseen again."""
        before = self._openable(work.key)
        if before is None or before.analysis.held_back.uses <= work.analysis.held_back.uses:
            return work
        return replace(work, analysis=work.analysis.changed("held_back.uses", before.analysis.held_back.uses))

    def _still_open(self) -> bool:
        """A change that was meant for a dataset which has since been closed must not reach the next one."""
        self.works.refresh()
        self.check_current()
        return not self.lost

    def _analysis_in_memory(self) -> Analysis | None:
        return self.work_on(self.current).analysis if self.works.in_memory(self.current) else None

    def _openable(self, key: str) -> Work | None:
        try:
            return self.works.get(key)
        except DataError:
            return None

    def _fallback(self) -> str:
        opening = self.works.workspace.opening
        return opening.key if opening else next(reversed(self.uploads()), DEFAULT_SAMPLE)


def _with_lessons_of(source: Analysis, analysis: Analysis) -> Analysis:
    places = {name: tab for name, tab in source.tabs.items() if name == LESSON_TABS or name.startswith(LESSON_STEP)}
    return analysis.replace(lessons=analysis.lessons | source.lessons, tabs=analysis.tabs | places)
