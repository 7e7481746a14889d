"""Rendering: a page's scripts run in Chromium, and each request that they make is made by us."""
