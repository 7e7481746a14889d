"""Regular expressions that are compiled on first use, since start-up is part of every run."""

import re
from typing import Any, AnyStr, cast


class _LatePattern:
    def __init__(self, source: Any, flags: int) -> None:
        self._arguments = source, flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(*self._arguments), name)
        setattr(self, name, value)  # so later uses come straight to it
        return value


def late_pattern(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    return cast(re.Pattern[AnyStr], _LatePattern(source, flags))
