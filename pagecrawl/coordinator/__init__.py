"""The coordinator: what to load next, and what each answer means."""
