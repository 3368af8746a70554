from mlcore.ui import page

page.begin("export", "")
