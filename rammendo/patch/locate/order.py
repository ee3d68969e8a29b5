"""Keeps pairs in order."""

from bisect import bisect_left


def in_order(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest subsequence in which the second members rise too, by patience sorting."""
    # For each length, the smallest second member that ends a subsequence of that length.
    tails: list[int] = []
    lengths = []
    for _, j in pairs:
        lengths.append(bisect_left(tails, j))
        tails[lengths[-1] : lengths[-1] + 1] = [j]
    kept, wanted = [], len(tails) - 1
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == wanted:
            kept.append(pair)
            wanted -= 1
    return kept[::-1]
