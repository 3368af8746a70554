"""Values only: datasets, labels, hierarchies, sources and errors."""
