import csv
import io
import json

import pytest

from pagecrawl.export.rows import write_rows


class Terminal(io.BytesIO):
    def isatty(self):
        return True


def written(format, value, file_type=io.BytesIO):
    file = file_type()
    write_rows(file, format, ["a", "b"], [{"a": value}])
    return file.getvalue().decode()


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r1", " =1"])
def test_a_formula_stays_text(text):
    assert list(csv.reader(io.StringIO(written("csv", text), newline="")))[1] == ["'" + text, ""]


@pytest.mark.parametrize("value", [-3, "-3.5", 'é, "b"\nc'])
def test_other_cells_are_as_given(value):
    assert list(csv.reader(io.StringIO(written("csv", value))))[1] == [str(value), ""]


def test_a_json_row_is_one_line():
    (line,) = written("jsonl", "é\n\u2028\x85").splitlines()
    assert json.loads(line) == {"a": "é\n\u2028\x85", "b": None}


def test_a_terminal_gets_no_control_characters():
    text = "a\x1b[2J\x9b\x7f\r\u202e"
    assert written("csv", text, Terminal).replace("\n", "").isprintable()
    line = written("jsonl", text, Terminal).removesuffix("\n")
    assert line.isprintable()
    assert json.loads(line)["a"] == text
