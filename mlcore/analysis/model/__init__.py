"""How well the labels can be predicted, by which model, and where it goes wrong."""
