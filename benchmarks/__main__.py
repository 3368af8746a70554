"""Every timing, each in a process of its own: `python -m benchmarks [MODULE…]`."""

import subprocess
import sys

TIMINGS = ("chains", "incomplete", "hierarchy", "reading", "cli", "scale", "pages", "visitors")

failed = [name for name in sys.argv[1:] or TIMINGS if subprocess.call([sys.executable, "-m", f"benchmarks.{name}"])]
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
