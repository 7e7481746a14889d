"""Train the model that finds a page's main text, on the development split of WCXB.

The held-out domains are never read: `scripts/benchmark text` scores on them.
"""

import argparse
import json
import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import lightgbm
import numpy
from bench import wcxb

from pagecrawl.content.lines import TextOptions
from pagecrawl.content.main import model
from pagecrawl.content.main.context import context_columns
from pagecrawl.content.main.features import NEUTRAL, Evidence, Vocabulary, first_words
from pagecrawl.content.main.forest import Forest
from pagecrawl.content.main.names import words_in
from pagecrawl.content.readers.html import HtmlDocument
from training.labels import label_blocks

FOLDS = 4
MIN_DOMAINS = 8  # a word that fewer sites use says nothing about sites in general
FOREIGN_SHARE = 0.25  # of the pages: shown with no known word, as a page in another language is
FIRST_TREES, SECOND_TREES = 56, 34
PARAMETERS = {
    "objective": "cross_entropy",
    "learning_rate": 0.125,
    "num_leaves": 20,
    "min_data_in_leaf": 150,
    "feature_fraction": 0.3,
    "lambda_l2": 150,
    "max_bin": 16,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "seed": 1,
    "verbose": -1,
}


class Lesson(NamedTuple):
    example: wcxb.Example
    evidence: Evidence
    labels: list[float]

    @property
    def fold(self) -> int:
        return int(self.example.lot * 1_000_000) % FOLDS

    def weights(self) -> list[float]:
        """A long block counts for more than a short one, and a long page for less."""
        whole = len(self.example.text) + 500
        return [math.sqrt((length + 5) / whole) for length in self.evidence.lengths]


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/train-text", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds dev/ground-truth and dev/html")
    examples = wcxb.read_examples(parser.parse_args().folder)
    lessons = list(read_lessons([each for each in examples if not each.is_held_out]))
    tables = first_tables(lessons)
    first = fit(lessons, tables, FIRST_TREES)
    second = fit(lessons, second_tables(lessons, tables), SECOND_TREES)
    write_weights(learn_vocabulary(lessons), first, second)
    print(f"Trained on {len(lessons):,} pages")


def read_lessons(examples: Sequence[wcxb.Example]) -> Iterator[Lesson]:
    for example in examples:
        document = HtmlDocument(example.url, example.html(), "utf-8")
        layout = document.layout(TextOptions())
        texts = [block.text for block in layout.blocks]
        # A page whose text is not in its markup has nothing to teach.
        if example.text and wcxb.score("\n".join(texts), example.text).recall > 0.5:
            labels = label_blocks(texts, example.text)
            yield Lesson(example, document.evidence(layout), labels)


def learn_vocabulary(lessons: Sequence[Lesson]) -> Vocabulary:
    names: dict[str, dict[float, list[float]]] = defaultdict(lambda: defaultdict(list))
    text: dict[str, dict[float, list[float]]] = defaultdict(lambda: defaultdict(list))
    for example, evidence, labels in lessons:
        before = evidence.before
        content = numpy.cumsum([0, *numpy.multiply(labels, evidence.lengths)]).tolist()
        for box, name in zip(evidence.boxes, evidence.names, strict=True):
            if (length := before[box.end] - before[box.start]) <= 0.8 * before[-1]:
                for word in words_in(name):
                    names[word][example.lot].append(
                        (content[box.end] - content[box.start]) / length
                    )
        for block, label in zip(evidence.blocks, labels, strict=True):
            for word in set(first_words(block.text)):
                text[word][example.lot].append(label)
    return Vocabulary(_word_weights(names, MIN_DOMAINS), _word_weights(text, 3 * MIN_DOMAINS))


def _word_weights(seen: dict[str, dict[float, list[float]]], min_domains: int) -> dict[str, int]:
    """How far a word's share of content is from the usual one. Each domain has one vote."""
    votes = {
        word: [sum(labels) / len(labels) for labels in domains.values()]
        for word, domains in sorted(seen.items())
        if len(domains) >= min_domains
    }
    usual = sum(map(sum, votes.values())) / sum(map(len, votes.values()))
    return {
        word: NEUTRAL + round(127 * (sum(each) - usual * len(each)) / (len(each) + MIN_DOMAINS))
        for word, each in votes.items()
    }


def first_tables(lessons: Sequence[Lesson]) -> list[Any]:
    """A page is shown with the words that other sites taught, as a new page will be."""
    vocabularies = [
        learn_vocabulary([each for each in lessons if each.fold != fold]) for fold in range(FOLDS)
    ]
    chance = random.Random(1)
    tables = []
    for lesson in lessons:
        vocabulary = vocabularies[lesson.fold]
        if chance.random() < FOREIGN_SHARE:
            vocabulary = vocabulary._replace(text={})
        tables.append(_table(lesson.evidence.columns(vocabulary)))
    return tables


def second_tables(lessons: Sequence[Lesson], tables: Sequence[Any]) -> list[Any]:
    chances = unseen_chances(lessons, tables, FIRST_TREES)
    return [
        numpy.hstack([table, _table(context_columns(lesson.evidence, own))])
        for lesson, table, own in zip(lessons, tables, chances, strict=True)
    ]


def unseen_chances(
    lessons: Sequence[Lesson], tables: Sequence[Any], trees: int
) -> list[list[float]]:
    """For each page, the verdicts of a forest that was trained without its domain."""
    forests = []
    for fold in range(FOLDS):
        others = [index for index, each in enumerate(lessons) if each.fold != fold]
        forests.append(fit([lessons[i] for i in others], [tables[i] for i in others], trees))
    return [
        model.probabilities(forests[lesson.fold].log_odds([each.tobytes() for each in table.T]))
        for lesson, table in zip(lessons, tables, strict=True)
    ]


def fit(lessons: Sequence[Lesson], tables: Sequence[Any], trees: int) -> Forest:
    weights = numpy.concatenate([lesson.weights() for lesson in lessons])
    labels = numpy.concatenate([lesson.labels for lesson in lessons])
    rows = numpy.vstack(tables).astype(numpy.float32)
    data = lightgbm.Dataset(rows, labels, weight=weights / weights.mean())
    return _forest(lightgbm.train(PARAMETERS, data, trees).dump_model())


def _forest(dump: dict[str, Any]) -> Forest:
    tests: dict[tuple[int, int], int] = {}

    def children_first(node: dict[str, Any]) -> list[int | float]:
        if "leaf_value" in node:
            return [float(node["leaf_value"])]
        test = tests.setdefault((node["split_feature"], int(node["threshold"])), len(tests))
        return [*children_first(node["left_child"]), *children_first(node["right_child"]), ~test]

    trees = [children_first(tree["tree_structure"]) for tree in dump["tree_info"]]
    leaves = [[node for node in tree if isinstance(node, float)] for tree in trees]
    scale = max(max(each) - min(each) for each in leaves) / 255
    in_bytes = [
        [round((node - low) / scale) if isinstance(node, float) else node for node in tree]
        for tree, low in zip(trees, map(min, leaves), strict=True)
    ]
    return Forest([list(test) for test in tests], in_bytes, scale, sum(map(min, leaves)))


def _table(columns: Sequence[bytes]) -> Any:
    return numpy.frombuffer(b"".join(columns), numpy.uint8).reshape(len(columns), -1).T


def write_weights(vocabulary: Vocabulary, first: Forest, second: Forest) -> None:
    weights = {
        "credit": "Trained on WCXB by Murrough Foley, CC-BY-4.0. See docs/text.rst.",
        "vocabulary": vocabulary._asdict(),
        "first": first._asdict(),
        "second": second._asdict(),
    }
    path = Path(model.__file__).with_name(model.WEIGHTS_FILE)
    path.write_text(json.dumps(weights, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
