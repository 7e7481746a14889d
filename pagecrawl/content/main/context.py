"""The evidence for the second round: what the first made of the blocks around each block."""

from pagecrawl.content.main.features import (
    Evidence,
    shares,
    shifted,
    sizes,
    sums_before,
    totals_by,
    window,
)


def context_columns(evidence: Evidence, chances: list[float]) -> list[bytes]:
    """`chances` are those of each block being content."""
    boxes, before, count = evidence.boxes, evidence.before, len(chances)
    own = bytes([int(255 * chance) for chance in chances])
    likely = [int(16 * c * length) for c, length in zip(chances, evidence.lengths, strict=True)]
    content = sums_before(likely)
    whole = [16 * each for each in before]
    held = [content[box.end] - content[box.start] for box in boxes]
    purity = bytes(
        [255 * n // (whole[b.end] - whole[b.start]) for n, b in zip(held, boxes, strict=True)]
    )
    share = shares(held, content[-1])

    # The box that is the best answer by itself, by F1.
    best = max(boxes, key=lambda b: held[b.number] / (whole[b.end] - whole[b.start] + content[-1]))
    # For each box: the lowest purity from the best box down to it, and how far down it is.
    lowest, depths = bytearray(len(boxes)), bytearray(len(boxes))
    lowest[best.number], depths[best.number] = 255, 1
    for box in boxes[best.number + 1 :]:
        if box.start >= best.end or box.parent is None:
            break
        parent = box.parent.number
        is_group = box.end - box.start > 1
        lowest[box.number] = min(lowest[parent], purity[box.number]) if is_group else lowest[parent]
        depths[box.number] = min(255, depths[parent] + 1)

    numbers = [block.box.number for block in evidence.blocks]
    of_kind, kind_lengths = (
        totals_by(evidence.kinds, likely),
        totals_by(evidence.kinds, evidence.lengths),
    )
    headings = [index for index, block in enumerate(evidence.blocks) if block.heading]
    sections, section_heads = bytearray(), bytearray()
    for start, end in zip([0, *headings], [*headings, count], strict=True):
        if end > start:
            mean = 255 * (content[end] - content[start]) // (whole[end] - whole[start])
            sections += bytes([mean]) * (end - start)
            section_heads += own[start : start + 1] * (end - start)
    return [
        own,
        *(shifted(own, by) for by in (-2, -1, 1, 2)),
        window(content, whole, 3),
        window(content, whole, 10),
        shares(content[:-1], content[-1]),
        shares([content[-1] - each for each in content[1:]], content[-1]),
        *(
            bytes([row[n] for n in level])
            for level in evidence.enclosing
            for row in (purity, share)
        ),
        bytes([lowest[number] for number in numbers]),
        bytes([depths[number] for number in numbers]),
        bytes([255 * of_kind[kind] // (16 * kind_lengths[kind]) for kind in evidence.kinds]),
        shares([of_kind[kind] for kind in evidence.kinds], content[-1]),
        bytes(sections),
        bytes(section_heads),
        bytes([purity[best.number] & 0xF8]) * count,
        bytes([share[best.number] & 0xF8]) * count,
        bytes([sizes([content[-1] // 128])[0] & 0xF8]) * count,
    ]
