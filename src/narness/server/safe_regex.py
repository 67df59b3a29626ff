"""Other people's regexes, on RE2, whose time is linear in the text."""

from functools import lru_cache

import re2

from narness.brevity.trim import filters
from narness.brevity.trim.filters import Search
from narness.system.errors import Error

PATTERN_CHARACTERS = 1000


@lru_cache(maxsize=4096)
def engine(pattern: str) -> Search:
    if len(pattern) > PATTERN_CHARACTERS or pattern.encode(errors="replace").decode() != pattern:
        raise Error(f"a regex has at most {PATTERN_CHARACTERS} characters, of valid Unicode")
    options = re2.Options()
    options.log_errors, options.never_capture, options.max_mem = False, True, 1 << 20
    try:
        search = re2.compile(pattern.encode(), options).search
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise Error(
            f"`{pattern}` is not an RE2 regex, which has no lookaround or backreference: {cause}"
        ) from None
    filters.timed_engine(pattern)  # clients must be able to read it too
    return lambda text: search(text.encode(errors="replace"))
