"""Pure parsers: bytes in, data out."""
