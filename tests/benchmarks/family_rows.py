"""Realistic rows for the example families. No row is filtered by whether generation accepts it."""

# ruff: noqa: SIM905  # The formatter would give each word of a list literal its own line.

import datetime
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

from family_data import write_league, write_orders

FIRST_NAMES = "Zoë Liam Noor Émile Kofi Siobhán Jean-Luc Åsa Priya Mateusz Thảo José Mara Björn Ayşe Ольга".split()
LAST_NAMES = "O'Neill|Novák|Tanaka|D'Arcy|Müller|van der Berg|Okafor|García López|Smith-Jones|Nguyễn|Łoś|Li".split("|")
COMPANIES = "{0} & Sons|{0}, {1} & Co.|{0} Ltd|Studio {2}|{0} (UK) plc|{0} + {1}|{2}% {0}|Café {0}".split("|")
EVENTS = "parents' evening|Q&A|café tasting|Year 7 assembly|fun run (5 km)|“open mic”|R&D tour|raffle".split("|")
HEADINGS = "Net total|Amount due|Montant dû|Net (£)|Total, ex VAT|P&L value|Customer's cost|Q1 net|net total".split("|")
LUGGAGE = "sandals|bucket & spade|2 towels|crème solaire|USB-C cable|map (1:25,000)|first-aid kit|passport".split("|")
TOPICS = "archive|old_logs|backup|février|done|Logs.bak|rotated".split("|")
FILE_STEMS = "next week|todo-week|tâches|Ada's list|home & garden|plan (draft)|TODO".split("|")
# The items in column A of order.gnumeric, from row 2.
GROCERIES = ["Crème fraîche", "Flour, white", "Flour, rye", "Butter, salted", "Butter, unsalted", "Jalapeños"]
GROCERIES += ["Müsli", "Eggs (dozen)", "Мёд (honey)", "Coffee beans"]


def make_name(random):
    return f"{random.choice(FIRST_NAMES)} {random.choice(LAST_NAMES)}"


def make_company(random):
    return random.choice(COMPANIES).format(*random.sample(LAST_NAMES, 2), random.randint(2, 99))


def make_data_path(random, suffix):
    return f"data/{random.randrange(16**6):06x}{suffix}"


def make_claimant_row(family, random):
    initial = random.choice(["", *(f"{letter}. " for letter in "ABJMÉ")])
    return [f"{random.choice(FIRST_NAMES)} {initial}{random.choice(LAST_NAMES)}"]


def make_terminal_row(family, random):
    suffix = random.choice(["", f"-{random.randint(2019, 2027)}", f"_{random.randint(1, 52):02}"])
    return [random.choice(TOPICS) + suffix, random.choice(["755", "750", "700", "744", "775", "555", "644"])]


def make_packing_row(family, random):
    owners = ["", *(f"{name}'s " for name in FIRST_NAMES)]
    return [random.choice(owners) + item for item in random.sample(LUGGAGE, 2)]


def make_file_name_row(family, random):
    return [f"{random.choice(FILE_STEMS)}{random.choice(' -_')}{random.randint(1, 52)}.txt"]


def make_event_row(family, random):
    return [random.choice(["", *(f"{name} " for name in LAST_NAMES)]) + random.choice(EVENTS)]


def make_project_task_row(family, random):
    return [f"{random.choice(['Call', 'Pay', 'Meet'])} {random.choice([make_name, make_company])(random)}"]


def make_price_row(family, random):
    index = random.randrange(len(GROCERIES))
    return [GROCERIES[index], f"C{index + 2}", f"{random.randrange(50, 2000, 5) / 100:.2f}"]


def make_date_row(family, random):
    old_date = datetime.date(2027, 3, 1) + datetime.timedelta(days=random.randrange(90))
    new_date = old_date + datetime.timedelta(days=random.randint(1, 21))
    return [f"{date:%A} {date.day} {date:%B}" for date in (old_date, new_date)]


def make_orders_row(family, random):
    path = make_data_path(random, ".xlsx")
    write_orders(family, family / path, [make_company(random) for _ in range(random.randint(3, 400))], random)
    return [path, random.choice(HEADINGS)]


def make_league_row(family, random):
    path = make_data_path(random, ".ods")
    write_league(family, family / path, [make_name(random) for _ in range(random.randint(3, 300))], random)
    return [path, f"{random.choice(LAST_NAMES)} cup {random.randint(2019, 2027)}.ods"]


class ExampleFamily(NamedTuple):
    name: str
    # Its share of the rows, in percent. The quick applications have the most.
    weight: int
    # Returns the cells in the order of the family's parameters.csv, and writes the data file that they name.
    make_row: Callable[[Path, Random], list[str]]


FAMILIES = [
    ExampleFamily("gnumeric-change-price", 2, make_price_row),
    ExampleFamily("mousepad-two-turns", 7, make_packing_row),
    ExampleFamily("terminal-archive-logs", 15, make_terminal_row),
    ExampleFamily("abiword-change-time", 1, make_event_row),
    ExampleFamily("planner-insert-task", 1, make_project_task_row),
    ExampleFamily("mousepad-save-as", 1, make_file_name_row),
    ExampleFamily("mousepad-largest-claim", 70, make_claimant_row),
    ExampleFamily("writer-odt-change-date", 1, make_date_row),
    ExampleFamily("calc-formula-column", 1, make_orders_row),
    ExampleFamily("calc-sort-league", 1, make_league_row),
]
