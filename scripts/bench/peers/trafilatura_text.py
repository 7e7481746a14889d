"""Reads a line of JSON with a page's HTML; answers with its text and the CPU seconds it took."""

import json
import sys
import time

import trafilatura

for line in sys.stdin:
    html = json.loads(line)
    start = time.process_time()
    text = trafilatura.extract(html) or ""
    print(json.dumps([text, time.process_time() - start]), flush=True)
