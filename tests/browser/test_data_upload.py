from playwright.sync_api import expect

from tests.browser.driver import upload, visit
from tests.reading.files import arff, random_data, xml


def test_files_arrive_one_by_one_and_a_bad_one_costs_nothing(page, tmp_path):
    X, Y = random_data(0)
    files = {"songs.arff": arff(X, Y, is_sparse=True), "songs.xml": xml(Y), "bad.csv": "x,a,b\n.1,1,0\n.2,1\n.3,0,1\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    main = page.get_by_test_id("stMain")
    visit(page)
    upload(page, tmp_path / "songs.arff")
    expect(main).to_contain_text("does not say which of its columns are labels")
    upload(page, tmp_path / "songs.xml")
    expect(main).to_contain_text("Your data: songs.")
    expect(main).to_contain_text(f"{Y.sum().max()} of {len(Y)} labelled rows")
    upload(page, tmp_path / "bad.csv")
    expect(main.get_by_role("alert")).to_contain_text("bad.csv, line 3")
    expect(main).to_contain_text("Your data: songs.")
