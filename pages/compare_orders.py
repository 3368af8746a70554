from mlcore.ui import page

page.begin("compare_orders", "")
