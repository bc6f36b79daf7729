import sys

import rates


def main():
    grams = int(sys.argv[1])
    print("Postage:", rates.price_for_weight(grams), "pence")


if __name__ == "__main__":
    main()
