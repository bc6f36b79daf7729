"""Postage prices, in pence."""

MAX_GRAMS = 2000
BANDS = [(100, 155), (750, 270), (5000, 449)]


def calc(grams):
    if grams > MAX_GRAMS:
        raise ValueError("too heavy")
    return next(price for limit, price in BANDS if grams <= limit)


def calc_insurance(value):
    return value // 50
