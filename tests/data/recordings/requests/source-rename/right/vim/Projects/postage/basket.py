from rates import calc_insurance, price_for_weight


def total(parcels):
    pence = 0
    for grams, value in parcels:
        pence += price_for_weight(grams) + calc_insurance(value)
    return pence
