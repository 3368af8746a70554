"""Labels for new rows."""
