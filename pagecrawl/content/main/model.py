"""The learnt part of finding the main text. scripts/train-text writes its weights."""

import json
import math
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from pagecrawl.content.main.context import context_columns
from pagecrawl.content.main.features import Evidence, Vocabulary
from pagecrawl.content.main.forest import Forest

WEIGHTS_FILE = "weights.json"


class Model(NamedTuple):
    vocabulary: Vocabulary
    first: Forest  # judges each block
    second: Forest  # judges it again, knowing what the first made of the others

    def chances(self, evidence: Evidence) -> list[float]:
        """For each block, the probability that it is content."""
        columns = evidence.columns(self.vocabulary)
        first = probabilities(self.first.log_odds(columns))
        second = probabilities(self.second.log_odds(columns + context_columns(evidence, first)))
        return [(a + b) / 2 for a, b in zip(first, second, strict=True)]


@cache
def shipped_model() -> Model:
    weights = json.loads(files(__package__).joinpath(WEIGHTS_FILE).read_bytes())
    vocabulary = Vocabulary(**weights["vocabulary"])
    return Model(vocabulary, Forest(**weights["first"]), Forest(**weights["second"]))


def probabilities(log_odds: Iterable[float]) -> list[float]:
    return [1 / (1 + math.exp(-each)) for each in log_odds]
