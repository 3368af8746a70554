import numpy as np
import pandas as pd

from tests.browser.driver import go_to, open_tab, upload, visit


def test_odd_names_appear_as_typed_and_cause_no_request(page, server, tmp_path):
    bait = f"{server}/bait.png"
    names = ["<b>x</b>", "$a$", f"![x]({bait})", f"<img src='{bait}'>", "=1+1", "1", "数据", "*long* " * 28 + "name"]
    rng = np.random.default_rng(0)
    X = rng.normal(size=(90, 3))
    Y = X @ rng.normal(size=(3, len(names))) + rng.normal(size=(90, len(names))) > 0
    table = pd.DataFrame(X, columns=["<i>f</i>", f"![f]({bait})", "$f$"]).join(pd.DataFrame(Y * 1, columns=names))
    table.insert(0, "id", [f"![{i}]({bait})" for i in range(90)])
    table.to_csv(tmp_path / "<u>odd.csv", index=False)
    pd.DataFrame({"parent": [names[0]] * 3 + [names[1]] * 3, "child": names[2:]}).to_csv(
        tmp_path / "tree.csv", index=False
    )
    requests = []
    page.on("request", lambda request: requests.append(request.url))

    visit(page)
    upload(page, tmp_path / "<u>odd.csv", tmp_path / "tree.csv")
    tabs = {
        "Data": [],
        "Co-occurrence": ["Network"],
        "Chain order": [],
        "Compare orders": ["Error propagation"],
        "Missing labels": ["What ILDLR learned"],
        "Hierarchy": ["All classes"],
        "Model": [],
        "Clean labels": [],
        "Predict": [],
        "Export": ["Order and graphs"],
    }
    for title, opened in tabs.items():
        go_to(page, title)
        for tab in opened:
            open_tab(page, tab)
        main = page.get_by_test_id("stMain")
        # The last pages show the labels of one row, or the likeliest, and so only some of the names.
        enough = any if title in ("Clean labels", "Predict") else all
        assert enough(main.get_by_text(name).count() for name in ("<b>x</b>", "$a$", "=1+1", "数据")), title
        assert not main.locator(".katex, img[src*=bait], u").count(), title
    assert [url for url in requests if "bait" in url or not url.startswith((server, "data:", "blob:"))] == []
