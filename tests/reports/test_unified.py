import difflib
import re
from random import Random

import pytest

from pagecrawl.reports import unified
from pagecrawl.reports.unified import unified_diff


def patched(old, diff):
    new, done = [], 0
    for line in diff[2:]:
        if head := re.match(r"@@ -(\d+)(,0)?", line):
            start = int(head[1]) - (not head[2])
            new += old[done:start]
            done = start
            continue
        if line[0] != "+":
            assert old[done] == line[1:]
            done += 1
        if line[0] != "-":
            new.append(line[1:])
    return new + old[done:]


@pytest.mark.parametrize("stretch", [3, 5000])
def test_the_diff_turns_the_old_text_into_the_new(monkeypatch, stretch):
    monkeypatch.setattr(unified, "MAX_STRETCH", stretch)
    random = Random(0)
    for _ in range(1000):
        lines = [str(number) for number in range(random.choice([2, 10, 100]))]
        old = random.choices(lines, k=random.randrange(40))
        new = [each for line in old for each in random.choice([[line]] * 6 + [[], [line, "+"]])]
        new = random.choice([new, new[5:] + new[:5]])
        assert patched(old, list(unified_diff(old, new, "a", "b"))) == new


def test_it_is_written_as_diff_writes_it():
    old = list("abcdefghijklmnop")
    for new in (list("Xabcdefghijklmn"), list("abcdeFghijklmnop"), [], ["a"]):
        expected = difflib.unified_diff(old, new, "a", "b", lineterm="")
        assert list(unified_diff(old, new, "a", "b")) == list(expected)


@pytest.mark.parametrize("distinct", [200_000, 7])
def test_a_long_table_shows_just_its_changed_rows(distinct):
    """Time by the square would be hours."""
    old = [f"row {number % distinct}" for number in range(200_000)]
    new = [line if number % 10 else "changed" for number, line in enumerate(old)]
    assert sum(line[0] in "+-" for line in unified_diff(old, new, "a", "b")) == 2 + 40_000
