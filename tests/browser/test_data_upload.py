import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import settle, upload, visit


def test_columns_are_corrected_at_their_heads_and_a_refusal_costs_nothing(page, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.random(60).round(3), "shop": rng.choice(["Москва", "Казань", "Тверь"], 60)})
    table = table.join(pd.DataFrame(rng.integers(0, 2, (60, 45))).add_prefix("label "))
    table.to_csv(tmp_path / "survey.csv", index=False)
    main = page.get_by_test_id("stMain")
    visit(page)
    upload(page, tmp_path / "survey.csv")
    expect(main).to_contain_text("60 rows, 2 feature columns and 45 labels.")
    expect(main.get_by_role("cell").nth(1)).to_have_text(table["shop"][0])

    def set_from(first, role):
        page.locator("select[name=first]").select_option(first)
        page.locator("select[name=role]").select_option(role)
        page.get_by_role("button", name="Set", exact=True).click()

    page.get_by_label("Kind of shop").select_option("text")
    page.get_by_role("button", name="Set many columns").click()
    set_from("label 0", "Left out")
    page.get_by_role("button", name="Apply changes to 46 columns").click()
    expect(main.get_by_role("alert")).to_contain_text("No column is a label")
    settle(page)
    expect(main).to_contain_text("45 labels.")

    set_from("label 1", "Label")
    page.get_by_label("Role of label 2", exact=True).select_option("Feature")
    page.get_by_role("button", name="Apply changes to 3 columns").click()
    expect(main).to_contain_text("60 rows, 3 feature columns and 43 labels.")
    expect(main).to_contain_text("Left out: “label 0”")
    expect(page.get_by_label("Kind of shop")).to_have_value("text")
    expect(main.get_by_role("alert")).to_have_count(0)
