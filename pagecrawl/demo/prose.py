"""The words of the generated site: a gazetteer of places that do not exist.

Titles and paragraphs come from fixed stocks, so that making a page costs microseconds.
"""

import random
from functools import cache

TOPICS = {
    "harbour": "ferry, lighthouse, pier, trawler, breakwater, shipyard, anchor, tide table",
    "garden": "orchard, greenhouse, beehive, hedge, fountain, rose bed, sundial, seed store",
    "railway": "locomotive, viaduct, timetable, signal box, tunnel, platform, turntable, carriage",
    "library": "atlas, manuscript, catalogue, reading room, bindery, archive, lexicon, almanac",
    "observatory": "telescope, dome, star chart, pendulum, mirror, barometer, logbook, orrery",
    "market": "bakery, café, spice stall, weighing house, cellar, arcade, clock tower, dairy",
    "theatre": "stage, orchestra, balcony, curtain, puppet, costume store, organ, chandelier",
}
_THINGS = [things.split(", ") for things in TOPICS.values()]
_ADJECTIVES = "quiet northern famous narrow restored little painted windy modern forgotten royal"
_PEOPLE = "visitors, engineers, children, historians, painters, merchants, students, neighbours"
_SEASONS = "in spring, in summer, in autumn, in winter, at dawn, after dark, on holidays"
_PLACE_STARTS = "Alder Birch Cold Elm Fern Glen Hazel Iron Lark Marsh Oak Raven Stone"
_PLACE_ENDS = "bridge brook combe dale field ford gate haven holm mere moor stead thorpe wick"
_SENTENCES = (
    "The {adjective} {thing} of {place} dates from {year}.",
    "Most {people} come {season}, when the {thing} is at its best.",
    "A path of {count} steps leads from the {thing} to the {other}.",
    "In {year} a storm damaged the {thing}, and {people} from {place} paid for its repair.",
    "No {topic} between here and {place} has a finer {thing}.",
    "Ask at the {other} if you wish to see the {adjective} {thing} {season}.",
    "Some {count} {people} a week stop at the {topic} on their way to {place}.",
    "The {other} was added in {year}, against the advice of the {people}.",
    "Letters from {place} describe the {thing} as {adjective}, which still seems fair.",
)
_PARAGRAPHS_A_TOPIC = 211  # a prime, so that any stride visits them all before it repeats


@cache
def titles() -> list[str]:
    """The title at index i is about topic i modulo the number of topics."""
    names = [(adjective, place) for adjective in _ADJECTIVES.split() for place in _places()]
    random.Random(0).shuffle(names)
    return [f"The {adjective} {topic} of {place}" for adjective, place in names for topic in TOPICS]


@cache
def paragraphs(topic: int) -> list[str]:
    rng = random.Random(topic)
    return [
        " ".join(_fill(form, topic, rng) for form in rng.sample(_SENTENCES, rng.randint(3, 6)))
        for _ in range(_PARAGRAPHS_A_TOPIC)
    ]


@cache
def _places() -> list[str]:
    return [start + end for start in _PLACE_STARTS.split() for end in _PLACE_ENDS.split()]


def _fill(form: str, topic: int, rng: random.Random) -> str:
    thing, other = rng.sample(_THINGS[topic], 2)
    return form.format(
        topic=list(TOPICS)[topic],
        thing=thing,
        other=other,
        adjective=rng.choice(_ADJECTIVES.split()),
        people=rng.choice(_PEOPLE.split(", ")),
        season=rng.choice(_SEASONS.split(", ")),
        place=rng.choice(_places()),
        year=rng.randint(1700, 1990),
        count=rng.randint(12, 900),
    )
