"""The extra time that jobs get to reach a node, so that expiry cannot stop a crawl."""

import math

STEP_SECONDS = 0.1
MAX_SECONDS = 4.0  # less than what the coordinator allows a job on top of --timeout
SHRINKING = 0.8


class GracePeriod:
    """Zero on an idle cluster nearby. It grows while jobs expire, and shrinks while they start."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.exhausted = False  # jobs expire even at MAX_SECONDS
        self._changed_at = -math.inf

    def learn(self, sent_at: float, started: bool, now: float) -> None:
        if started:
            self.exhausted = False
        if sent_at < self._changed_at:
            return  # this job was sent with an earlier value
        self._changed_at = now
        if started:
            self.seconds *= SHRINKING
        else:
            self.exhausted = self.seconds == MAX_SECONDS
            self.seconds = min(MAX_SECONDS, 2 * self.seconds + STEP_SECONDS)
