from mlcore.ui import page

page.begin("chain_order", "")
