from rates import calc, calc_insurance


def total(parcels):
    print("DEBUG parcels", parcels)
    pence = 0
    for grams, value in parcels:
        pence += calc(grams) + calc_insurance(value)
        print("DEBUG running", pence)
    return pence
