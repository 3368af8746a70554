"""The one memory budget of a process, which follows the machine or its container, and how it is divided."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

# The rest is for the interpreter, the browser, other programs and estimates that fall short.
SHARE_OF_MACHINE = 0.6


@dataclass
class Budget:
    """All in bytes. Unless a total is `chosen`, it is a share of what the machine or container has."""

    chosen: int | None = None

    @property
    def total(self) -> int:
        return self.chosen or int(SHARE_OF_MACHINE * machine_bytes())

    @property
    def results(self) -> int:
        """For finished results."""
        return min(self.total // 8, 1 << 30)

    @property
    def datasets(self) -> int:
        """For uploads that can be read again from the workspace."""
        return self.total // 4

    @property
    def jobs(self) -> int:
        """For all running jobs together."""
        return self.total - self.results - self.datasets


budget = Budget()


@cache
def machine_bytes(root: Path = Path("/")) -> int:
    """The machine's memory, or the lowest limit of the control groups that this process is in."""
    limits = [int(psutil.virtual_memory().total)]
    for file in _limit_files(root):
        with suppress(OSError, ValueError):  # not mounted here, or "max"
            limits.append(int(file.read_text()))
    return min(limits)


def _limit_files(root: Path) -> list[Path]:
    membership, files = root / "proc/self/cgroup", []
    for line in membership.read_text().splitlines() if membership.exists() else ():
        _, controllers, name = line.split(":", 2)
        if not controllers or "memory" in controllers.split(","):
            # Version 2 has one tree; version 1 has one for each controller.
            tree, limit = ("memory", "memory.limit_in_bytes") if controllers else ("", "memory.max")
            group = Path(name.lstrip("/"))
            files += [root / "sys/fs/cgroup" / tree / each / limit for each in (group, *group.parents)]
    return files
