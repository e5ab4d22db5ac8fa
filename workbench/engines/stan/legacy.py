"""Older Stan: telling removed syntax from a mistake, and fetching the last stanc that can rewrite it."""

import re
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

from workbench import cache
from workbench.engines.stan.declarations import without_comments
from workbench.engines.stan.recipe import Notify

OPTIONS = ("--auto-format", "--canonicalize=deprecations", "--max-line-length=120")
_SPEC = "cmdstan 2.32.*"

_REMOVED_CODE = re.compile(r"<-|#(?!include)")
_REMOVED_REASON = re.compile(
    r"old array syntax"
    r'|undeclared identifier "(\w+_log|increment_log_prob|get_lp|if_else|fabs|cov_exp_quad)"'
    r"|require a vertical bar"
    r"|Condition in .* type real"
    r"|operator (&&|\|\||!)\. .* real"
    r"|nested multi-indexing"
)
_NEWER_CODE = re.compile(r"\b(tuple|sum_to_zero_\w+|\w+_stochastic_matrix)\b|\bjacobian\s*\+=")


def stanc(notify: Notify) -> Path:
    """stanc 2.32, which stands alone. It is fetched on first use."""
    home = cache.folder() / "stan" / "stanc-2.32"

    def fetch() -> dict[str, str]:
        from workbench.engines.stan import conda

        version = conda.extract("stanc 2.32 for older Stan", _SPEC, "bin/cmdstan/bin/stanc", home / "stanc", notify)
        (home / "stanc").chmod(0o755)
        return {"version": version}

    cache.once(home, fetch)
    return home / "stanc"


def is_removed_syntax(source: str, line: int, reason: str) -> bool:
    """Whether what the current stanc rejected at this line may once have been valid."""
    reason = " ".join(reason.split())
    if distribution := re.search(r'looking for distribution "(\w+)"', reason):
        return re.search(rf"\b{distribution[1]}_log\b", source) is not None
    return bool(_REMOVED_REASON.search(reason) or _REMOVED_CODE.search(_statements(source, line)))


def is_newer_syntax(source: str, line: int, reason: str, signatures: str) -> bool:
    """Whether what stanc 2.32 rejected at this line came later; `signatures` lists today's functions."""
    if unknown := re.search(r"(?:undeclared identifier|No distribution) '(\w+)'", reason):
        return re.search(rf"^{unknown[1]}(_lp[dm]f)?\(", signatures, re.M) is not None
    return _NEWER_CODE.search(_statements(source, line)) is not None


def align(old: str, new: str) -> list[int]:
    """For each line of a reformatted text, the index of the old line that shares most of its words."""

    def words(text: str) -> list[tuple[str, int]]:
        return [(word, index) for index, line in enumerate(text.split("\n")) for word in re.findall(r"[\w~]+", line)]

    before, after = words(old), words(new)
    votes: list[Counter[int]] = [Counter() for _ in new.split("\n")]
    matcher = SequenceMatcher(None, [word for word, _ in before], [word for word, _ in after])
    for start_before, start_after, length in matcher.get_matching_blocks():
        for offset in range(length):
            votes[after[start_after + offset][1]][before[start_before + offset][1]] += 1
    lines = [0]
    for vote in votes:
        lines.append(vote.most_common(1)[0][0] if vote else lines[-1])
    return lines[1:]


def _statements(source: str, line: int) -> str:
    """The code on a line, from the start of the statement that is under way there."""
    *before, last = without_comments(source).split("\n")[:line]
    return "\n".join(before).rpartition(";")[2] + "\n" + last
