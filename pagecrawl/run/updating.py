"""The seeds and options with which a crawl file is brought up to date."""

from typing import Any

from pagecrawl.model.config import OPTIONS, Config, options_for
from pagecrawl.model.errors import UsageError
from pagecrawl.model.options import Use, flag
from pagecrawl.store.reader import CrawlReader


def crawl_to_repeat(db: str, given: dict[str, Any]) -> tuple[list[str], Config]:
    """As the file's last crawl had them, but for the options that are `given`."""
    with CrawlReader(db, "last") as reader:
        run = next(
            (each for each in reader.runs()[::-1] if not reader.imported_from(each.id)), None
        )
        if run is None:
            raise UsageError(f"{db} holds only imports: crawl the site into it first")
        notes = reader.rows("SELECT value FROM notes WHERE run = ? AND key = 'options'", run.id)
        had_credentials = any(b'"credentials": true' in note for (note,) in list(notes))
    settings, seeds = run.settings, list(run.seeds)
    options = {name: settings[name] for name in OPTIONS if name in settings}
    for name in options_for(Use.ONCE):
        options.pop(name, None)
    # These follow from the seeds, which may resolve to other addresses by now.
    if options.pop("private_hosts") and settings["allow_private"]:
        del options["allow_private"]
    if folder := options.pop("folder"):
        seeds[0] = folder
    if given.get("budget"):
        del options["max_pages"]
    config = Config.from_options(**{**options, **given, "db": db, "refresh": True})
    missing = [flag(name) for name in settings.get("secrets", ()) if not config.is_set(name)]
    if missing or (had_credentials and not config.has_credentials):
        wanted = " and ".join(missing) or "credentials, such as --auth"
        raise UsageError(f"{db} was crawled with {wanted}, which it does not hold: give that again")
    return seeds, config
