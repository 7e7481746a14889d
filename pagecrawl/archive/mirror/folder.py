"""The folder of a mirror: its files, each replaced whole, and the list of their URLs."""

import json
import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path

from pagecrawl.archive.mirror.names import FRONT_PAGE, is_safe
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.output import make_folder, remove_dead_drafts, replacing

LIST_NAME = ".pagecrawl-mirror.json"


class Folder:
    def __init__(self, path: str) -> None:
        make_folder(path)
        self._root = _without_length_limit(Path(path).resolve())
        if (self._root / FRONT_PAGE).exists() and not (self._root / LIST_NAME).exists():
            raise PagecrawlError(f"{path} has an {FRONT_PAGE} and is no mirror: choose another -o")
        remove_dead_drafts(self._root, below=True)

    def earlier_names(self) -> dict[str, str]:
        """By URL, the files of the earlier exports to this folder."""
        path = self._root / LIST_NAME
        try:
            names = json.loads(path.read_bytes())
            return {url: name for url, name in names.items() if is_safe(name)}
        except FileNotFoundError:
            return {}
        except (ValueError, AttributeError):
            raise PagecrawlError(f"{path} is damaged: export to a new folder") from None

    def save_names(self, names: Mapping[str, str]) -> None:
        self.write(LIST_NAME, json.dumps(names, indent=0, sort_keys=True).encode())

    def write(self, name: str, content: bytes) -> bool:
        return self.write_pieces(name, [content], len(content), sha256(content).digest())

    def write_pieces(self, name: str, pieces: Iterable[bytes], size: int, digest: bytes) -> bool:
        """False if the file has this size and SHA-256 already, and so is left alone."""
        path = self._inside(name)
        with suppress(FileNotFoundError), path.open("rb") as file:
            if path.stat().st_size == size and file_digest(file, "sha256").digest() == digest:
                return False
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, path) as file:
            file.writelines(pieces)
        return True

    def remove(self, name: str) -> None:
        """With the folders that this leaves empty."""
        path = self._inside(name)
        path.unlink(missing_ok=True)
        with suppress(OSError):
            os.removedirs(path.parent)

    def _inside(self, name: str) -> Path:
        path = self._root / name
        if not path.parent.resolve().is_relative_to(self._root):
            raise PagecrawlError(f"cannot write {path}: a symbolic link leads out of the mirror")
        return path


def _without_length_limit(path: Path) -> Path:
    """Windows refuses a path of over 260 characters, unless it has this prefix."""
    if sys.platform != "win32" or str(path).startswith("\\\\?\\"):
        return path
    return Path("\\\\?\\" + str(path).replace("\\\\", "UNC\\", 1))
