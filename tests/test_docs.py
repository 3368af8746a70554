import re
import subprocess
import sys
from numbers import Real
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("name", ["README.md", "docs/library.md"])
def test_python_examples_print_the_numbers_that_their_comments_give(name, monkeypatch, tmp_path):
    (tmp_path / "sample_data").symlink_to(ROOT / "sample_data")
    monkeypatch.chdir(tmp_path)
    code = "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / name).read_text("utf-8"), re.S))
    printed = []
    exec(code, {"print": lambda *values, **_: printed.extend(v for v in values if isinstance(v, Real))})
    stated = [float(number) for line in re.findall(r"# about ([\d. ]+)$", code, re.M) for number in line.split()]
    assert stated and printed == pytest.approx(stated, abs=0.015)


def test_links_lead_somewhere():
    links = [(path, link) for path in DOCS for link in re.findall(r"\]\(([\w./-]+)[#)]", path.read_text("utf-8"))]
    assert len(links) > 20
    assert [(path.name, link) for path, link in links if not (path.parent / link).exists()] == []


def test_the_library_loads_neither_streamlit_nor_plotly():
    code = "import sys; from mlcore import *; print({'streamlit', 'plotly', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "{'sklearn'}"
