from rates import price_for_weight, price_for_weight_insurance


def total(parcels):
    pence = 0
    for grams, value in parcels:
        pence += price_for_weight(grams) + price_for_weight_insurance(value)
    return pence
