"""What a model is tuned to be good at."""

from typing import Literal

Goal = Literal["accuracy", "example_f1", "micro_f1", "macro_f1", "exact_match", "hamming_loss"]
