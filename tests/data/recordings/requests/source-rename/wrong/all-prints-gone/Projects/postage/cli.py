import sys

import rates


def main():
    grams = int(sys.argv[1])


if __name__ == "__main__":
    main()
