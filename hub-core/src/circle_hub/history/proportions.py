"""A proportion with its 95% confidence interval."""

from math import sqrt
from statistics import NormalDist

from circle_hub_contracts import Shape

_Z = NormalDist().inv_cdf(0.975)


class Proportion(Shape):
    count: int
    of: int
    share: float | None
    low: float
    high: float
    """`low` and `high` bound the 95% Wilson interval."""


def proportion(count: int, of: int) -> Proportion:
    if not of:
        return Proportion(count=0, of=0, share=None, low=0, high=1)
    middle, spread = count + _Z**2 / 2, _Z * sqrt(count * (of - count) / of + _Z**2 / 4)
    low, high = (round(abs(middle + sign * spread) / (of + _Z**2), 4) for sign in (-1, 1))
    return Proportion(count=count, of=of, share=round(count / of, 4), low=low, high=high)
