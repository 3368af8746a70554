from mlcore.ui import page

page.begin("missing_labels", "")
