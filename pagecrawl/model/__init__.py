"""Plain data and small helpers, which every other part may use."""
