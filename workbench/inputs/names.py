"""Matches the names of a model's programs and data with each other.

A model's name for something is the name that its first program, BUGS before Stan, gives it.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches

_MOST_LISTED = 20


def match(own: Iterable[str], known: Collection[str], mapped: Mapping[str, str], suffix: str) -> dict[str, str]:
    """The model's name for each of a program's own names.

    `mapped` (the model's name -> the program's) comes first, then equal names, then names that differ only as `tau.c`
    and `tau_c` do. A name that `mapped` has given to something else gets `suffix`, so that it matches nothing.
    """
    own = list(own)
    names = {theirs: ours for ours, theirs in mapped.items() if theirs in own}
    taken = set(names.values())
    for name in own:
        if name not in names and name in known and name not in taken:
            names[name] = name
    taken = set(names.values())
    left = [name for name in own if name not in names]
    free = [name for name in known if name not in taken]
    rivals = Counter(map(_underscored, [*left, *free]))
    partners = {_underscored(name): name for name in free}
    for name in left:
        plain = _underscored(name)
        chosen = partners[plain] if rivals[plain] == 2 and plain in partners else name
        while chosen in taken or (chosen != name and chosen in own and chosen not in known):
            chosen += suffix
        names[name] = chosen
        taken.add(chosen)
    return {name: names[name] for name in own}


def spelt_as_stan(mapped: Mapping[str, str], given: Collection[str], bugs_names: Collection[str]) -> dict[str, str]:
    """The entries of a map for which the data use Stan's name.

    Entries that share names (r=n, n=N, N=I) form a chain, which is spelt all one way: Stan's way if the data have its
    last name and lack its first. A pure swap has no ends to tell by, and is read as BUGS spells it.
    """
    entries: dict[str, str] = {}
    for first in mapped.keys() - mapped.values():
        chain, last = {}, first
        while last in mapped:
            chain[last] = mapped[last]
            last = mapped[last]
        if last in given and last not in bugs_names and first not in given:
            entries |= chain
    return entries


def near_miss(name: str, candidates: Iterable[str], cutoff: float = 0.8) -> str | None:
    """The candidate that looks like a misspelling of `name`. Case and the kind of separator do not count."""
    plain = {_underscored(candidate).lower(): candidate for candidate in candidates}
    close = get_close_matches(_underscored(name).lower(), plain, n=1, cutoff=cutoff)
    return plain[close[0]] if close else None


def _underscored(name: str) -> str:
    return name.replace(".", "_")


def listed(items: Iterable[object]) -> str:
    """Names or line numbers in a row, for a message, cut short where there are too many to read."""
    words = list(map(str, items))
    return ", ".join(words[:_MOST_LISTED]) + (f" and {more:,} more" if (more := len(words[_MOST_LISTED:])) else "")
