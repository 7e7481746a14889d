"""Property tests that draw the same examples on every run."""

from hypothesis import settings
from hypothesis.internal.conjecture import providers

# Hypothesis mixes in constants from whichever of our modules are loaded, so its examples would
# depend on the tests that ran before. It has no setting for that.
providers._get_local_constants = lambda: providers._local_constants


def seeded(examples):
    return settings(max_examples=examples, deadline=None, database=None, derandomize=True)
