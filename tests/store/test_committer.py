import sqlite3
import threading
from contextlib import closing

import pytest

from pagecrawl.store.committer import Committer
from pagecrawl.store.database import connect


@pytest.fixture
def db():
    with closing(connect("test.db", "mode=rwc")) as db:
        db.executescript(
            """PRAGMA foreign_keys = ON;
            CREATE TABLE rows (
                id INTEGER PRIMARY KEY, parent REFERENCES rows DEFERRABLE INITIALLY DEFERRED
            )"""
        )
        yield db


def add(committer, db, row, parent=None):
    with committer.transaction():
        db.execute("INSERT INTO rows VALUES (?, ?)", (row, parent))


def committed():
    with closing(connect("test.db", "mode=ro")) as other:
        return [row for (row,) in other.execute("SELECT id FROM rows")]


def test_a_commit_ends_though_nobody_waits_for_it(db):
    committer = Committer(db)
    add(committer, db, 1)
    committer.commit_meanwhile()
    for thread in threading.enumerate():
        if thread.name == "pagecrawl-commit":
            thread.join()
    assert committed() == [1]


def test_nothing_is_committed_after_a_commit_that_failed(db):
    committer = Committer(db)
    add(committer, db, 1)
    add(committer, db, 2, parent=99)  # which only COMMIT checks
    for row in (3, 4):
        with pytest.raises(sqlite3.IntegrityError):
            add(committer, db, row)
        db.rollback()  # as SQLite does itself on a full disk
    assert committed() == [1]


def test_an_interrupted_batch_leaves_nothing(db):
    committer = Committer(db)
    with pytest.raises(KeyboardInterrupt), committer.transaction():
        db.execute("INSERT INTO rows VALUES (1, NULL)")
        raise KeyboardInterrupt
    add(committer, db, 2)
    committer.wait()
    assert committed() == [2]
