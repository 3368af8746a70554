import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("name", ["README.md", "docs/library.md"])
def test_python_examples_run_and_print_scores(name, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec("\n".join(re.findall(r"```python\n(.*?)```", Path(name).read_text("utf-8"), re.S)), {})
    assert re.search(r"0\.\d\d", capsys.readouterr().out)


def test_links_lead_somewhere():
    links = [(path, link) for path in DOCS for link in re.findall(r"\]\(([\w./-]+)[#)]", path.read_text("utf-8"))]
    assert len(links) > 20
    assert [(path.name, link) for path, link in links if not (path.parent / link).exists()] == []


def test_the_library_loads_neither_streamlit_nor_plotly():
    code = "import sys; from mlcore import *; print({'streamlit', 'plotly', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "{'sklearn'}"
