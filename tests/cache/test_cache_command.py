import json
from datetime import timedelta

import pytest

from pagecrawl.cli import main

URL = "http://site.test/"


@pytest.fixture
def command(capsys):
    def run(*arguments):
        assert main(["cache", *arguments, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_info_prune_and_clear(store, command, days_later):
    store.open().update({URL: "page", URL + "a": "page"})
    store.write(URL + "b", b"damaged")
    info = command("info", store.name)
    assert (info["cache"], info["entries"], info["damaged"]) == (store.name, 2, 1)
    assert command("prune", store.name)["removed"] == 1
    days_later(2)
    assert command("info", store.name, "--cache-expires", "1d")["expired"] == 2
    assert command("clear", store.name)["removed"] == 2
    assert command("info", store.name)["bytes"] == 0


def test_looking_changes_nothing_in_mongodb(mongo, command, days_later):
    assert command("info", mongo.name)["entries"] == 0
    assert mongo.entries.database.list_collection_names() == []
    mongo.open(expires=timedelta(days=90))[URL] = "page"
    days_later(60)
    assert command("prune", mongo.name)["removed"] == 0
    assert command("info", mongo.name, "--cache-expires", "1h")["expired"] == 1
    assert mongo.expiry() == 90 * 86400


def test_a_missing_folder_is_an_error_and_stays_missing(disk, capsys):
    assert main(["cache", "info", disk.name]) == 1
    assert disk.name in capsys.readouterr().err
    assert not disk.folder.exists()


def test_plain_output(disk, capsys):
    disk.open()[URL] = "page"
    assert main(["cache", "info", disk.name]) == 0
    assert ["entries", "1"] in [line.split() for line in capsys.readouterr().out.splitlines()]
