"""Options and reasons are each declared once."""

import ast
from pathlib import Path

import pytest

import pagecrawl
from pagecrawl.cli import parse_command_line
from pagecrawl.model.config import OPTIONS, Config
from pagecrawl.model.options import flag
from pagecrawl.model.reasons import REASONS

REASON_PLACES = {"Failure": 0, "Refusal": 0, "skip": 1, "ends": 1}


@pytest.mark.parametrize("name", [name for name in OPTIONS if OPTIONS[name].help])
def test_an_option_is_in_the_help_of_a_crawl(name, capsys):
    with pytest.raises(SystemExit):
        parse_command_line(["crawl", "--help"])
    assert capsys.readouterr().out.count(f"\n  {flag(name)} ") == 1


def test_the_command_and_the_library_have_the_same_defaults(monkeypatch):
    monkeypatch.delenv("PAGECRAWL_BROKER", raising=False)
    assert (
        Config.among(vars(parse_command_line(["a.test"])[1])) == Config() == Config.from_options()
    )


def test_the_declarations_name_only_options():
    named = {name for reason in REASONS.values() for name in reason.lifted_by}
    named |= {name for each in OPTIONS.values() for name in (*each.excludes, each.needs)}
    assert named - {None} <= OPTIONS.keys()


def test_every_reason_that_the_code_gives_is_declared():
    given = set()
    for path in Path(pagecrawl.__file__).parent.rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(call, ast.Call):
                place = REASON_PLACES.get(ast.unparse(call.func).rpartition(".")[2], 99)
                given.update(x.value for x in call.args[place:][:1] if isinstance(x, ast.Constant))
    assert len(given) > 15 and given <= REASONS.keys()
