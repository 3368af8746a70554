"""Running a page without a browser."""

import html
import re
import time

from streamlit.testing.v1 import AppTest

from mlcore.runtime.paths import app_folder
from mlcore.ui.session import Session

TIMEOUT = 120


def open_page(name, session=None, sample=None):
    """The page after all its jobs have finished, for a Session or on a sample."""
    app = AppTest.from_file(str(app_folder() / "app.py"), default_timeout=TIMEOUT)
    app.session_state["session"] = session or (Session(current=sample) if sample else Session())
    return settle(app.switch_page(f"pages/{name}.py"))


def settle(app):
    """Run until no job is left, and check that nothing failed."""

    for _ in range(10 * TIMEOUT):
        app.run()
        assert not app.exception, app.exception[0].stack_trace
        if not app.get("progress"):
            break
        time.sleep(0.1)
    assert not app.get("progress")
    assert "a fault in Labelweave" not in words(app)
    return app


def words(app):
    """The findings, captions and alerts of the page."""
    bodies = [each.proto.body for each in app.get("html") if not each.proto.body.startswith(("<script", "<style"))]
    return "\n".join(html.unescape(re.sub("<[^>]+>", "", body)) for body in bodies)


def charts(app):
    return [element for element in app.get("bidi_component") if element.proto.component_name == "chart"]


def tied(elements, name):
    """The input made with `widgets.tied(name)`, such as `tied(app.slider, "bound:chains.rule.n")`.

    Its key gains a number whenever its value is changed by other means.
    """
    return next(element for element in elements if str(element.key).partition(" #")[0] == name)
