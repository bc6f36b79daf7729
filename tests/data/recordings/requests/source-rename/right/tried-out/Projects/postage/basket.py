from rates import price_for_weight, calc_insurance


def total(parcels):
    pence = 0
    for grams, value in parcels:
        pence += price_for_weight(grams) + calc_insurance(value)
    return pence
