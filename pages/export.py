"""How do I hand this to someone else?"""

from mlcore.ui import page, widgets
from mlcore.ui.export import handover

page.begin("export")
widgets.tabs(
    "export",
    {
        "Save and link": handover.save_and_link,
        "Report and tables": handover.report,
        "Python": handover.python,
        "Order and graphs": handover.order_and_graphs,
    },
)
