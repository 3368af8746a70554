"""How do these methods work, on data where the truth is known?"""

from functools import partial

from mlcore.ui import page, widgets
from mlcore.ui.lessons import blanks, branches, chains, frame, orders

page.begin("learn")
lessons = [chains.LESSON, orders.LESSON, blanks.LESSON, branches.LESSON]
widgets.tabs("learn", {f"{i} · {lesson.title}": partial(frame.show, lesson) for i, lesson in enumerate(lessons, 1)})
