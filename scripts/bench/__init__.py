"""The code behind scripts/benchmark and scripts/stress. It reads /proc, so it needs Linux."""
