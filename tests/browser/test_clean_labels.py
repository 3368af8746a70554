import pandas as pd
from playwright.sync_api import expect

from tests.analysis.cleaning.files import tickets
from tests.browser.driver import go_to, open_tab, settle, upload, visit


def test_quick_keys_each_answer_the_entry_on_screen_and_reach_the_users_file(page, tmp_path):
    table = tickets()
    table.to_csv(tmp_path / "tickets.csv", index=False)
    visit(page, "/data")
    upload(page, tmp_path / "tickets.csv")
    go_to(page, "Clean labels")
    deck, shown = page.locator(".lw-deck"), []
    for key in "ynsyyuy":
        shown.append(deck.evaluate("deck => JSON.parse(deck.dataset.entry)"))
        page.keyboard.press(key)
    assert shown[6] == shown[4] and len(set(map(tuple, shown))) == 6
    expect(page.get_by_text("3 changes in 4 decisions, none applied yet. 3 of the last 4")).to_be_visible(
        timeout=60_000
    )
    settle(page)
    assert deck.evaluate("deck => JSON.parse(deck.dataset.entry)") == shown[5]

    open_tab(page, "Your file")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    differs = (pd.read_csv(download.value.path()).set_index("id") != table.set_index("id")).stack()
    assert set(differs.index[differs]) == {tuple(shown[k]) for k in (0, 3, 4)}
