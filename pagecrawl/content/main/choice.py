"""Which blocks of a page are its content. Manuals, plain pages and styled ones have a rule each."""

from collections.abc import Sequence
from itertools import compress

from pagecrawl.content.blocks import Box
from pagecrawl.content.main.features import PROSE_LENGTH, Evidence, prose_length, sums_before
from pagecrawl.content.main.landmarks import MIN_STORY_LENGTH, Landmarks
from pagecrawl.content.main.model import shipped_model
from pagecrawl.content.main.news import drop_inserts

MAX_PLAIN_CLASSES = 25  # a page with no more is unlike those that the model has learnt from
CORE_SHARE = 0.9  # of the likely content: the smallest box with this much is the page's core
DECLARED_SHARE = 0.6  # of the prose: a landmark with less is not believed
CAUTION = 0.45  # 0.5 would give the best expected F1; losing text is worse than keeping too much

_WHOLES = frozenset({"table", "ul", "ol", "dl", "blockquote", "details"})
_MEMBERS = frozenset({"td", "th", "caption", "li", "dt", "dd", "p", "pre", "summary"})
_CODE_TAGS = ("pre", "code")


def choose_content(evidence: Evidence, comments: bool) -> list[bool]:
    """A flag for each block. `comments` adds those below an article."""
    if not evidence.blocks:
        return []
    landmarks = Landmarks(evidence)
    if manual := _declared_manual(evidence):
        chosen = [False] * len(evidence.blocks)
        _take_whole(manual, landmarks, chosen)
    elif _is_plain(evidence):
        chosen = _of_plain_page(evidence, landmarks)
    else:
        chosen = _of_styled_page(evidence, landmarks)
    if evidence.genre.news:
        drop_inserts(evidence.blocks, chosen)
    if comments:
        for index in compress(range(len(chosen)), landmarks.comments):
            block = evidence.blocks[index]
            is_form = "form" in block.box.path[-4:] or (block.is_link and not block.heading)
            chosen[index] |= not (landmarks.furniture[index] or is_form)
    # An unclosed <nav> swallows the page; a site made of scripts may have it all in <noscript>.
    return chosen if any(chosen) else [not block.is_link for block in evidence.blocks]


def _declared_manual(evidence: Evidence) -> Box | None:
    """The one <article> or <main> into which a site builder has put the text."""
    for tag in ("article", "main") if evidence.genre.manual else ():
        boxes = [box for box in evidence.boxes if box.path[-1] == tag]
        if len(boxes) == 1:
            prose = evidence.prose[boxes[0].end] - evidence.prose[boxes[0].start]
            if prose >= DECLARED_SHARE * evidence.prose[-1] and (prose or tag == "main"):
                return boxes[0]
    return None


def _take_whole(box: Box, landmarks: Landmarks, chosen: list[bool]) -> None:
    furniture, comments = landmarks.furniture, landmarks.comments
    for index in range(box.start, box.end):
        chosen[index] |= not (furniture[index] or comments[index])


def _is_plain(evidence: Evidence) -> bool:
    return len({box.classes for box in evidence.boxes}) <= MAX_PLAIN_CLASSES


def _of_plain_page(evidence: Evidence, landmarks: Landmarks) -> list[bool]:
    """All that the markup does not rule out, less what the model rejects away from the core."""
    marked = landmarks.marked_content()
    chosen = [ok and not other for ok, other in zip(marked, landmarks.comments, strict=True)]
    if evidence.prose[-1] < MIN_STORY_LENGTH or evidence.genre.manual:
        return chosen
    if not all("main" in block.box.path for block in compress(evidence.blocks, chosen)):
        likely = _likely(evidence)
        core = _core(evidence, [a and b for a, b in zip(likely, chosen, strict=True)])
        for box in _link_boxes_beside(evidence, core):
            if not any(likely[box.start : box.end]):
                chosen[box.start : box.end] = [False] * (box.end - box.start)
    _drop_teasers(evidence, chosen)
    return chosen


def _drop_teasers(evidence: Evidence, chosen: list[bool]) -> None:
    """Lists of links go if a box beside them has the headline and a story of some weight."""
    pairs = zip(evidence.blocks, chosen, strict=True)
    story = _core(evidence, [on and (b.heading == 1 or prose_length(b) > 0) for b, on in pairs])
    prose = evidence.prose[story.end] - evidence.prose[story.start]
    if prose >= MIN_STORY_LENGTH and any(
        b.heading == 1 for b in evidence.blocks[story.start : story.end]
    ):
        boxes = _link_boxes_beside(evidence, story)
        in_boxes = {index for box in boxes for index in range(box.start, box.end) if chosen[index]}
        if sum(evidence.lengths[index] for index in in_boxes) < 2 * prose:
            for index in in_boxes:
                chosen[index] = False


def _link_boxes_beside(evidence: Evidence, core: Box) -> list[Box]:
    beside = (box for box in evidence.boxes if box.end <= core.start or box.start >= core.end)
    return [box for box in beside if _is_link_box(evidence, box)]


def _is_link_box(evidence: Evidence, box: Box) -> bool:
    if box.path[-1] in ("p", "li", "tr", "td", "dt", "dd") or evidence.link_share(box) < 0.5:
        return False
    return (
        sum(len(block.links) or block.is_link for block in evidence.blocks[box.start : box.end])
        >= 3
    )


def _of_styled_page(evidence: Evidence, landmarks: Landmarks) -> list[bool]:
    """What the model accepts, and what belongs with that."""
    likely = _likely(evidence)
    chosen = [ok and not other for ok, other in zip(likely, landmarks.comments, strict=True)]
    if sum(compress(evidence.lengths, chosen)) < MIN_STORY_LENGTH:
        chosen = likely
    if manual := _manual(evidence, _core(evidence, chosen)):
        _take_whole(manual, landmarks, chosen)
    else:
        _drop_copies(evidence, chosen)
        _drop_teasers(evidence, chosen)
    _complete_wholes(evidence, chosen)
    return chosen


def _manual(evidence: Evidence, core: Box) -> Box | None:
    """The box of a technical text, in which even a bare link or a single word is content."""
    box: Box | None = core
    while box and box.path[-1] not in ("article", "main"):
        box = box.parent
    if evidence.genre.manual and box:
        return box
    has_code = next(core.element.iter(*_CODE_TAGS), None) is not None
    if evidence.genre.forum or core.path[-1] in ("html", "body"):
        return None
    return core if has_code or evidence.genre.manual else None


def _drop_copies(evidence: Evidence, chosen: list[bool]) -> None:
    """Pages have a paragraph once for each size of screen, and sliders have it twice."""
    seen = set()
    for index, block in enumerate(evidence.blocks):
        if chosen[index] and len(block.text) >= PROSE_LENGTH and "table" not in block.box.path:
            copy = block.text, block.box.path[-1]
            chosen[index] = copy not in seen or block.box.path[-1] == "pre"
            seen.add(copy)


def _complete_wholes(evidence: Evidence, chosen: list[bool]) -> None:
    """A table or list that is mostly content is all content, and content keeps its heading."""
    kept = sums_before(n * on for n, on in zip(evidence.lengths, chosen, strict=True))
    for box in evidence.boxes:
        if box.path[-1] in _WHOLES and 2 * (kept[box.end] - kept[box.start]) > evidence.length(box):
            for index in range(box.start, box.end):
                path = evidence.blocks[index].box.path
                chosen[index] |= len(path) - len(box.path) <= 4 and path[-1] in _MEMBERS
    for index in reversed(range(len(chosen) - 1)):
        if chosen[index + 1] and not chosen[index]:
            block = evidence.blocks[index]
            chosen[index] = bool(block.heading) or block.box.path[-1] == "summary"


def _likely(evidence: Evidence) -> list[bool]:
    """The surer the model is of a page as a whole, the surer it must be of each block.

    A block raises the expected F1 if its chance is over half of the best F1 to be expected.
    """
    chances = shipped_model().chances(evidence)
    pairs = sorted(zip(chances, evidence.lengths, strict=True), reverse=True)
    expected = sum([chance * length for chance, length in pairs])
    best = right = taken = 0.0
    for chance, length in pairs:
        right += chance * length
        taken += length
        if (f1 := 2 * right / (taken + expected)) < best:
            break
        best = f1
    return [chance >= CAUTION * best for chance in chances]


def _core(evidence: Evidence, chosen: Sequence[bool]) -> Box:
    held = sums_before(n * on for n, on in zip(evidence.lengths, chosen, strict=True))
    least = CORE_SHARE * held[-1]
    holders = [box for box in evidence.boxes if held[box.end] - held[box.start] >= least]
    return holders[-1] if least else evidence.boxes[0]
