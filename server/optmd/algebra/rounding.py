"""Numbers without the noise of binary fractions."""


def denoised(number: float, digits: int = 15) -> float:
    """The number without binary noise: 1150000 for 1149999.9999999998.

    The result of longer arithmetic needs fewer `digits`.
    """
    return float(f"{number:.{digits}g}")


def whole_if_it_is(number: float) -> int | float:
    return int(number) if abs(number) < 1e15 and number == int(number) else number


def tidy(number: float) -> int | float:
    """The number as it would be typed in a script."""
    return whole_if_it_is(denoised(number))
