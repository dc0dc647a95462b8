"""Which words of the grammar a misspelt word may have been meant for."""

from __future__ import annotations

from collections.abc import Collection

# Ordinary words that lie one slip away from a word of the grammar, and mean something else.
_NOT_TYPOS = frozenset(
    """
    slow fast last lost tested nearly rarely fail fails failed filed fill time times line lines test rest best worst
    wrote write writes cold old new mode model models cause caused causes clause safe unsafe lock locks leak leaks
    throw throws thrown though thread threads state states stale star sort sorted short late later never ever over
    important export exports exported report reports uses user users fix fixed fixes bad bug bugs hot cost costs
    month most must host post posts parse parses parsed pass passes passed patch cache cached caller cell cells
    aliased changing checker classed closes compiler confirm container contexts director drives exit exits exiting
    explode flat handles handling interval learning leaking lifting loading locale locking log looping marking masking
    modifier multiply partly plan pod polling prevent printer producer product properly protect provider quiet relaying
    replies router routing scanning scripts settling simpler skipped slowing stacking staging starving stepping storing
    secret subtract supplier thin thorough throughput timers writer writers
    """.split()  # noqa: SIM905
)


def respellings(word: str, vocabulary: Collection[str]) -> list[str]:
    """The words from which this one is a single slip. A wrong letter in a short word makes another word."""
    if word in _NOT_TYPOS:
        return []
    cuts = [(word[:index], word[index:]) for index in range(len(word) + 1)]
    letters = "abcdefghijklmnopqrstuvwxyz"
    slips = {start + rest[1] + rest[0] + rest[2:] for start, rest in cuts[:-2]}
    slips |= {start + rest[1:] for start, rest in cuts[1:-1] if len(word) > 5 or rest[0] == start[-1]}
    if len(word) >= 3:
        slips |= {start + letter + rest for start, rest in cuts[1:] for letter in letters}
    if len(word) >= 7 and slips.isdisjoint(vocabulary):
        slips |= {start + letter + rest[1:] for start, rest in cuts[1:-1] for letter in letters}
    return sorted(slip for slip in slips if slip in vocabulary and len(slip) >= 3)
