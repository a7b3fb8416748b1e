"""Numbers without the noise of binary fractions."""


def denoised(number: float, digits: int = 15) -> float:
    """1.15 million is 1150000, not 1149999.9999999998. Longer arithmetic needs fewer digits."""
    return float(f"{number:.{digits}g}")


def whole_if_it_is(number: float) -> int | float:
    return int(number) if abs(number) < 1e15 and number == int(number) else number


def tidy(number: float) -> int | float:
    """As it would be typed in a script."""
    return whole_if_it_is(denoised(number))
