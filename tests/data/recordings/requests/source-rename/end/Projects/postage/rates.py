"""Postage prices, in pence."""

MAX_GRAMS = 5000
BANDS = [(100, 155), (750, 270), (5000, 449)]


def price_for_weight(grams):
    if grams > MAX_GRAMS:
        raise ValueError("too heavy")
    return next(price for limit, price in BANDS if grams <= limit)


def calc_insurance(value):
    return value // 50
