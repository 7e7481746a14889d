"""Telling sites that make up URLs without end from sites that are merely large.

URLs are judged by what comes back. `watch.Watch` is the part that the coordinator knows.
"""
