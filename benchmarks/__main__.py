"""Every timing, each in a process of its own: `python -m benchmarks [MODULE…]`."""

import subprocess
import sys

TIMINGS = (
    "chains",
    "incomplete",
    "hierarchy",
    "learners",
    "cleaning",
    "models",
    "reading",
    "cli",
    "jobs",
    "scale",
    "pages",
    "chain_steps",
    "visitors",
)

failed = [name for name in sys.argv[1:] or TIMINGS if subprocess.call([sys.executable, "-m", f"benchmarks.{name}"])]
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
