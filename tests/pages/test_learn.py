import pytest

from mlcore import gcc_order, load_sample, ncc_order
from mlcore.analysis import lessons
from mlcore.samples.planted import TRUE_ORDER
from mlcore.ui.lessons import chains, orders
from mlcore.ui.session import Session
from tests.pages.harness import open_page, settle, words


def press(app, label):
    return settle(next(button for button in app.button if button.label == label).click().run())


@pytest.mark.parametrize(("number", "lesson"), [(1, chains.LESSON), (2, orders.LESSON)])
def test_each_step_asks_before_it_reveals_and_the_last_leads_to_the_full_page(number, lesson):
    session = Session()
    session.work.analysis = session.work.analysis.replace(tabs={"learn": f"{number} · {lesson.title}"})
    app = open_page("learn", session)
    for title in lesson.steps:
        assert app.subheader[0].value == title and "The answer" not in words(app)
        app = press(app, "Just show me")
        answer = words(app).partition("The answer: ")[2].splitlines()[0]
        assert "Right." in words(settle(app.radio[0].set_value(answer).run()))
        app = press(app, "Next" if title != list(lesson.steps)[-1] else lesson.invitation)
    assert session.current == lesson.sample and "How do these methods work" not in words(app)


def test_the_data_teaches_what_the_lessons_say():
    days = lessons.days()
    assert lessons.chain_against_none(days)[1].startswith("The chain is better")
    assert not lessons.chain_against_none(lessons.days(pull=0.0))[1].startswith("The chain is better")
    assert len(lessons.traced(days, lessons.fragile_day(days), TRUE_ORDER[:1]).changed) >= 2
    accuracy = lessons.every_order(days)
    assert len(accuracy) == 120 and lessons.place_of(TRUE_ORDER, accuracy) <= 6


def test_the_dozen_days_part_ways_as_counting_by_hand_says():
    parted, Y = lessons.parting(), lessons.dozen().Y
    placed, left = parted.gcc.names[: parted.position], parted.gcc.names[parted.position :]
    for made, context in [(parted.gcc, placed[-1:]), (parted.ncc, placed[-2:])]:
        counts = Y.loc[Y[context].all(axis=1), left].sum().sort_values()
        assert counts.index[-1] == made.names[parted.position] and counts.iloc[-1] > counts.iloc[-2]


def test_the_sums_shown_for_the_dozen_days_can_be_checked_by_hand():
    assert lessons.tally(["rain", "late"]) == "“rain” and “late” are on together in 2 of the 12 days."
    assert lessons.ncc_by_hand().endswith("1 ÷ (2 + 1) = 0.333.")


def test_the_lesson_on_orders_leads_to_a_sample_where_the_rules_differ():
    labels = load_sample(orders.LESSON.sample).labels
    assert gcc_order(labels).names != ncc_order(labels).names
