"""The parts put together: what the library exports and the commands call."""
