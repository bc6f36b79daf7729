import sys

import rates


def main():
    grams = int(sys.argv[1])
    print("DEBUG argv", sys.argv)
    print("Postage:", rates.calc(grams), "pence")


if __name__ == "__main__":
    main()
