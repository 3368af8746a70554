"""How do these methods work, on data where the truth is known?"""

from functools import partial

from mlcore.ui import page, widgets
from mlcore.ui.lessons import frame
from mlcore.ui.lessons.catalogue import LESSONS, TAB_TITLES
from mlcore.ui.session import LESSON_TABS

page.begin("learn")
widgets.tabs(LESSON_TABS, {TAB_TITLES[key]: partial(frame.show, lesson) for key, lesson in LESSONS.items()})
