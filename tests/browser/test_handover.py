import pandas as pd
from playwright.sync_api import expect

from tests.browser import driver
from tests.export.examples import LABELS, table


def download(page, name, path):
    with page.expect_download() as started:
        page.get_by_test_id("stDownloadButton").filter(has=page.get_by_text(name, exact=True)).first.click()
    started.value.save_as(path)
    return path


def test_work_survives_a_reload_and_travels_only_by_saved_file(page, browser, server, tmp_path):
    table().to_csv(tmp_path / "days.csv")
    table(9, seed=3).drop(columns=list(LABELS)).to_csv(tmp_path / "new.csv")
    driver.visit(page)
    driver.upload(page, tmp_path / "days.csv")
    driver.go_to(page, "Predict")
    driver.select(page, "Model", "GCC")
    driver.open_tab(page, "A file")
    driver.upload(page, tmp_path / "new.csv")
    page.reload()
    expect(page.get_by_text("GCC labelled 9 rows")).to_be_visible()
    assert len(pd.read_csv(download(page, "CSV", tmp_path / "labels.csv"))) == 9
    token = next(cookie["value"] for cookie in page.context.cookies() if cookie["name"].startswith("labelweave"))
    assert token not in page.url

    other = driver.new_visitor(browser, server)
    driver.visit(other, "/?" + page.url.partition("?")[2])
    expect(other.get_by_text("an upload that is not here")).to_be_visible()
    driver.upload(other, download(page, "Save", tmp_path / "days.labelweave"))
    driver.go_to(other, "Predict")
    driver.upload(other, tmp_path / "new.csv")
    assert download(other, "CSV", tmp_path / "again.csv").read_bytes() == (tmp_path / "labels.csv").read_bytes()

    driver.go_to(other, "Export")
    driver.open_tab(other, "Report and tables")
    other.get_by_role("button", name="Make the report").click()
    report, requests = download(other, "Report", tmp_path / "report.html"), []
    other.close()
    reader = other.context.new_page()
    other.context.set_offline(True)
    reader.on("request", lambda request: requests.append(request.url))
    reader.goto(report.as_uri())
    expect(reader.locator(".chart:has(svg)")).to_have_count(reader.locator(".chart").count())
    expect(reader.locator(".chart text", has_text="<b>jam</b>").first).to_be_visible()
    assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [report.as_uri()]
    other.context.close()
