"""Reads a line of JSON with a URL and its HTML; answers with the facts and the CPU seconds."""

import json
import sys
import time

import trafilatura

for line in sys.stdin:
    url, html = json.loads(line)
    start = time.process_time()
    found = trafilatura.extract_metadata(html, default_url=url)
    facts = {"headline": found.title, "author": found.author, "published": found.date}
    print(json.dumps([facts, time.process_time() - start]), flush=True)
