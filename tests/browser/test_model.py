import numpy as np
import pandas as pd
from playwright.sync_api import expect

from mlcore import load_model
from tests.browser import driver
from tests.browser.test_handover import download
from tests.stored.examples import tickets

COLUMNS = ["ticket", "message", "plan"]


def test_clicks_lead_to_a_threshold_that_the_page_and_the_stored_model_share(page, tmp_path):
    table = tickets(180)[[*COLUMNS, "tags"]]
    wrong = table["plan"] == "free"
    table.loc[wrong, "tags"] = np.roll(table.loc[wrong, "tags"].to_numpy(), 1)
    table.to_csv(tmp_path / "tickets.csv", index=False)
    tickets(15, seed=1)[COLUMNS].to_csv(tmp_path / "new.csv", index=False)
    driver.visit(page)
    driver.upload(page, tmp_path / "tickets.csv")
    driver.go_to(page, "Model")
    driver.click_at(page, "leaderboard", 0.2, "Sparse linear + NCC chain")

    driver.open_tab(page, "Mistakes")
    cells = driver.plot(page, "mix-ups")[0]
    driver.click_at(page, "mix-ups", cells["x"][1], cells["y"][0])
    expect(page.get_by_text(f"“{cells['y'][0]}” is missed and “{cells['x'][1]}” wrongly given")).to_be_visible()
    page.get_by_text("Slices of the rows").click()
    expect(page.get_by_text("The clearest is where plan is free")).to_be_visible()
    driver.settle(page)
    driver.click_point(page, "slices", 0)

    driver.open_tab(page, "Every label")
    label = driver.plot(page, "labels")[-1]["y"][1]
    driver.click_point(page, "labels", 1)
    expect(page.get_by_text(f"rows with “{label}”")).to_be_visible()
    curve = driver.plot(page, "precision-recall")[0]
    driver.click_at(page, "precision-recall", curve["x"][3], curve["y"][3])
    expect(page.get_by_text("With your threshold it scores")).to_be_visible()

    driver.go_to(page, "Predict")
    expect(
        page.get_by_text("Sparse linear + NCC chain, trained on 180 labelled rows, with 1 threshold")
    ).to_be_visible()
    page.get_by_role("textbox").first.fill("please refund the invoice")
    expect(page.get_by_text("This row gets “billing”")).to_be_visible()
    driver.settle(page)
    last = driver.plot(page, "probabilities")[0]
    driver.click_at(page, "probabilities", last["x"][2] / 2, last["y"][2])
    expect(page.get_by_text(f"the probability of “{last['y'][2]}”")).to_be_visible()
    driver.open_tab(page, "A file")
    driver.upload(page, tmp_path / "new.csv")
    labelled = pd.read_csv(download(page, "CSV", tmp_path / "labelled.csv"))
    driver.open_tab(page, "Download the model")
    stored = load_model(download(page, "Download the model", tmp_path / "m.lwmodel")).predict(tmp_path / "new.csv")
    assert list(labelled) == [*COLUMNS, "predicted labels"] and stored[label].mean() > 0.7
    assert list(labelled["predicted labels"]) == [" | ".join(stored.columns[row == 1]) for row in stored.to_numpy()]
