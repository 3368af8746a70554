"""Where the app's own files lie."""

from functools import cache
from pathlib import Path


@cache
def app_folder() -> Path:
    """The folder of app.py, pages, sample_data and .streamlit: inside the package once installed, else the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "app" if (package / "app" / "app.py").is_file() else package.parent
