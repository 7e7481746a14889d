"""Rows as Parquet, a group of them at a time."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, BinaryIO

from pagecrawl.content.document import Metadata
from pagecrawl.model.errors import PagecrawlError, UsageError

GROUP_SIZE = 32 << 20  # characters in memory at a time


def write_parquet(
    file: BinaryIO, columns: Sequence[str], rows: Iterable[Mapping[str, Any]], typed: bool
) -> None:
    """`typed` is for an export's own fields. Any other value is text, as JSON if it must be."""
    try:
        import pyarrow
        from pyarrow.parquet import ParquetWriter
    except ImportError:
        raise PagecrawlError("Parquet needs: pip install pyarrow") from None
    if file.isatty():
        raise UsageError("a Parquet file is not for a terminal: name a file with -o")
    text = pyarrow.string()
    types = {
        **dict.fromkeys(("status", "depth", "index"), pyarrow.int64()),
        **dict.fromkeys(("headings", "links"), pyarrow.list_(text)),
        **dict.fromkeys(("rendered", "deleted"), pyarrow.bool_()),
        "metadata": pyarrow.struct(dict.fromkeys(Metadata.__annotations__, text)),
    }
    kept = types if typed else {}
    schema = pyarrow.schema({name: kept.get(name, text) for name in columns})
    with ParquetWriter(file, schema, compression="zstd") as writer:
        group, size = [], 0
        for row in rows:
            group.append({name: _value(row.get(name), name in kept) for name in columns})
            size += sum(50 + len(str(value)) for value in row.values())
            if size > GROUP_SIZE:
                writer.write_table(pyarrow.Table.from_pylist(group, schema))
                group, size = [], 0
        if group:
            writer.write_table(pyarrow.Table.from_pylist(group, schema))


def _value(value: Any, is_typed: bool) -> Any:
    if is_typed and isinstance(value, dict):
        return {name: _value(each, False) for name, each in value.items()}
    if is_typed or value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)
