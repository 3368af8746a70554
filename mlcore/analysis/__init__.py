"""The Analysis, the catalogue of methods and the study runner."""
