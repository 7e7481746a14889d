"""The coordinator's way in: a URL joins `all_links`, and then `toload` or the skipped."""

from collections.abc import Iterator, Sequence

from pagecrawl.coordinator.entry.admission import Refusal
from pagecrawl.coordinator.entry.depths import Exits, ShortestPaths
from pagecrawl.coordinator.entry.resuming import Resumption
from pagecrawl.coordinator.frontier.retries import QueuePlace
from pagecrawl.coordinator.frontier.toload import ToLoad
from pagecrawl.coordinator.outcomes.ledger import Ledger
from pagecrawl.coordinator.outcomes.outcome import Outcome
from pagecrawl.coordinator.rules import Rules
from pagecrawl.model.bodies import unpack
from pagecrawl.model.records import Target
from pagecrawl.model.urls import origin_of
from pagecrawl.parse.links import PageLinks


class Intake:
    def __init__(self, all_links: set[str], toload: ToLoad, rules: Rules, ledger: Ledger) -> None:
        # Skipped for the way that they were linked to, with the reason: another link may do.
        self.held_back: dict[str, str] = {}
        # While pages are read anew: the link that queued a URL may now turn out to act.
        self._queued_by: dict[str, str | None] = {}
        self._all_links = all_links
        self._toload = toload
        self._rules = rules
        self._admission = rules.admission
        self._ledger = ledger
        self._paths = self._new_paths()
        ledger.warnings.add_source(rules.holds.warnings)

    def add_seed(self, target: Target) -> None:
        """A seed is taken on trust. A link to be checked is not: it may be an action."""
        if target.url not in self._all_links:
            is_action = target.depth > 0 and self._admission.is_action(target.url)
            self._enter(target, Refusal("action") if is_action else None)

    def admit(self, target: Target, delay: float = 0.0) -> None:
        if target.url not in self._all_links or target.url in self.held_back:
            self._enter(target, self._admission.refusal(target), delay)

    def queue(self, target: Target, place: QueuePlace = "cache", delay: float = 0.0) -> None:
        """Put a pending URL in `toload`, unless a hold takes it."""
        if delay or self._rules.holds.admit(target):
            self._toload.add(target, place, delay)

    def admit_others(self, source: Target, outcome: Outcome) -> None:
        """All that a URL leads to but its plain links: marked ones, sitemaps, redirects, assets."""
        if outcome.links is not None:
            self._admit_marked(source, outcome.links)
        for url in outcome.assets:
            self.admit(Target(url, source.depth, source.url, "asset"))
        for target in outcome.found:
            self.admit(target, outcome.delay)
        for target, reason in outcome.unlinked:
            if target.url not in self._all_links:
                self._enter(target, Refusal(reason) if reason else self._admission.refusal(target))
        if self._paths and (exits := _exits_of(outcome)):
            self._shorten_paths(source, exits)

    def conclude(self, outcome: Outcome) -> None:
        """Record an outcome, and queue what it sends back."""
        if outcome.visit:
            self._ledger.record(outcome.visit)
        for visit in outcome.retracted:
            self._ledger.retract(visit)
        for target in outcome.again:
            self.queue(target, "host" if outcome.retracted else "cache")

    def up_to_date(self, target: Target) -> Target:
        return self._paths.up_to_date(target) if self._paths else target

    def restore(self) -> Iterator[tuple[Target, Outcome]]:
        """Refill `all_links` and `toload` from the recorder. Yields what is to be followed anew."""
        recorder = self._rules.recorder
        if not recorder.keeps_anything:
            return
        resumption = Resumption(
            self._rules.config, recorder, self._rules.session.has_any_credentials()
        )
        self._ledger.warnings.add_source(resumption.warnings)
        to_reread, origins = [], set()
        for url, state, depth, referrer, kind, reason, location, status in recorder.known_urls():
            self._all_links.add(url)
            if state == "page" and not (self._paths or resumption.looks_at_pages):
                continue
            target = Target(url, depth, referrer, kind)
            if self._paths and reason != "nofollow":
                self._paths.note(target)
            if state == "pending":
                if resumption.rereads_pages:
                    self._queued_by[url] = referrer
                self._dispatch(target, self._admission.refusal_on_resume(target))
            elif state == "redirect" and location is not None:
                self._rules.redirects.remember(target, location)
            elif state in ("skipped", "failed") and resumption.reconsiders(target, reason, status):
                self._ledger.reopen(target, state, reason, status)
                self._dispatch(target, self._admission.refusal(target))
            elif reason and not self._admission.refusal_for(reason).is_final:
                self.held_back[url] = reason
            if state in ("page", "redirect") and resumption.rereads_pages:
                to_reread.append(target)
            if state == "page" and resumption.wants_sitemaps:
                origins.add(origin_of(url))
        for origin in origins:
            for request in self._rules.robots.ask(origin):
                self._toload.add(request)
        for target in sorted(to_reread, key=lambda target: target.depth):
            yield self.up_to_date(target), self._stored_outcome(self.up_to_date(target))
        self._queued_by.clear()
        resumption.done()

    def forget(self) -> None:
        self._all_links.clear()
        self.held_back.clear()
        self._rules.redirects.forget()
        self._paths = self._new_paths()

    def _admit_marked(self, page: Target, links: PageLinks) -> None:
        if not (links.invalid or links.nofollow or links.confirming or links.posting):
            return
        for url, refusal in self._admission.marked_links(links, self._all_links):
            target = Target(url, page.depth + 1, page.url)
            if refusal is None:
                self.admit(target)
            elif url not in self._all_links or (refusal.is_final and url in self.held_back):
                self._enter(target, refusal)
            elif refusal.reason == "action" and (
                refusal.is_final or self._queued_by.get(url) == page.url
            ):
                self._rules.barred_actions.urls.add(url)

    def _enter(self, target: Target, refusal: Refusal | None, delay: float = 0.0) -> None:
        earlier = self.held_back.get(target.url)
        if earlier is None:
            self._all_links.add(target.url)
            self._ledger.open(target)
        elif refusal == Refusal(earlier, is_final=False):
            return
        else:
            del self.held_back[target.url]
            self._ledger.reopen(target, "skipped", earlier)
        if self._paths and (refusal is None or refusal.reason == "max-depth"):
            self._paths.note(target)
        self._dispatch(target, refusal, delay)

    def _dispatch(self, target: Target, refusal: Refusal | None, delay: float = 0.0) -> None:
        if refusal is None:
            self.queue(target, delay=delay)
            return
        self._ledger.record(target.ends("skipped", refusal.reason))
        if not refusal.is_final:
            self.held_back[target.url] = refusal.reason

    def _new_paths(self) -> ShortestPaths | None:
        return None if self._rules.config.max_depth is None else ShortestPaths(self._stored_exits)

    def _shorten_paths(self, source: Target, exits: Exits) -> None:
        """Pass a shorter path on to all that lies behind it, which may now be in reach."""
        for target in self._paths.follow(source.url, exits) if self._paths else ():
            self._ledger.move(target)
            if self.held_back.get(target.url) == "max-depth":
                self.admit(target)

    def _stored_exits(self, target: Target) -> Exits | None:
        return _exits_of(self._stored_outcome(target))

    def _stored_outcome(self, target: Target) -> Outcome:
        """Where a URL leads that was settled before this run was resumed."""
        recorder = self._rules.recorder
        visit = recorder.stored(target.url) if recorder.resumed else None
        if visit and visit.state == "redirect" and visit.location:
            found = [Target(visit.location, target.depth, target.url, visit.kind)]
            return Outcome(found=found)
        if not (visit and visit.state == "page" and visit.response):
            return Outcome()
        response = visit.response
        if response.rendering:
            response = response._replace(packed=response.rendering.packed, encoding="utf-8")
        assets: Sequence[str] = ()
        body = unpack(response.packed) if response.packed else b""
        links = self._rules.outcomes.stripped(
            self._rules.link_finder.find(target.url, body, response)
        )
        if self._rules.config.assets:
            from pagecrawl.content.assets import assets_of

            assets = assets_of(target.url, body, response.content_type, response.encoding)
        return Outcome(links=links, assets=assets)


def _exits_of(outcome: Outcome) -> Exits | None:
    if outcome.links is not None:
        return Exits(outcome.links.urls, 1)
    return Exits([each.url for each in outcome.found], 0) if outcome.found else None
