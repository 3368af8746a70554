"""What a user has decided on the Predict page."""

from pydantic import Field

from mlcore.runtime.settings import Settings

MOST_RANKED = 20


class PredictSettings(Settings):
    """What a labelled file also gets: a 0/1 column and a probability per label, and the `top` likeliest labels."""

    indicators: bool = False
    probabilities: bool = False
    top: int = Field(0, ge=0, le=MOST_RANKED)
