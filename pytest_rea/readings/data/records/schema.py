"""A database's schema, independent of its SQL's formatting: editors rebuild a table to change a column."""

import re
import sqlite3
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

from pytest_rea.readings.normalization import Json, present
from pytest_rea.views.limits import Unreadable
from pytest_rea.views.sqlite import quoted

TOKEN = re.compile(
    r"""--[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"""
    r"""|('(?:[^']|'')*+'|"(?:[^"]|"")*+"|`(?:[^`]|``)*+`|\[[^\]]*+\]|\d*\.\d\w*|[\w$]+|[<>=!|]+|\S)"""
)
OBJECTS = "SELECT type, name, tbl_name, sql FROM sqlite_master WHERE sql NOT NULL ORDER BY name"
# What no pragma reports of a column or a constraint.
CLAUSE = re.compile(r"\b(?:collate \S+|on conflict \w+|(?<!not )deferrable initially deferred|stored)")
# A word, or what stands between two brackets.
Term = str | list[Any]


def format_terms(terms: list[Term]) -> str:
    words = [term if isinstance(term, str) else f"({format_terms(term)})" for term in terms]
    return "".join(word if word == "," else f" {word}" for word in words).strip()


def split_at_commas(terms: list[Term]) -> list[list[Term]]:
    return [list(part) for is_comma, part in groupby(terms, lambda term: term == ",") if not is_comma]


def find_brackets_after(word: str, terms: list[Term]) -> list[str]:
    return [format_terms(inside) for before, inside in pairwise(terms) if before == word and isinstance(inside, list)]


def split_clauses(terms: list[Term]) -> list[str]:
    return CLAUSE.findall(" ".join(term for term in terms if isinstance(term, str) and term[0] != "'"))


class Schema:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        shadows = {name for _, name, kind, *_ in database.execute("PRAGMA main.table_list") if kind == "shadow"}
        rows = database.execute(OBJECTS).fetchall()
        if not all(isinstance(field, str) for row in rows for field in row):
            raise Unreadable("its schema is not UTF-8 text")
        self.objects = [row for row in rows if row[1] not in shadows and not row[1].startswith("sqlite_")]
        self.names = {name.lower() for _, name, _, _ in self.objects}
        for kind, name, _, sql in self.objects:
            if kind == "table" and not sql.upper().startswith("CREATE VIRTUAL"):
                self.names.update(str(column).lower() for _, column, *_ in self.run_pragma("table_xinfo", name))

    def run_pragma(self, name: str, argument: str) -> list[Any]:
        return self.database.execute(f"PRAGMA {name}({quoted(argument)})").fetchall()

    def normalize_token(self, token: str) -> str:
        """Return `token` with a name's quotes and case normalized. A double-quoted unknown name is a string."""
        if token[0] == "'":
            return token
        if token[0] not in '"`[' or len(token) == 1:
            return token.lower()
        name = token[1:-1].lower()
        if name not in self.names:
            return f"'{token[1:-1]}'"
        return name if name.isidentifier() else f'"{name}"'

    def parse_terms(self, sql: str) -> list[Term]:
        stack: list[list[Term]] = [[]]
        for token in filter(None, TOKEN.findall(sql)):
            if token == "(":
                stack.append([])
                stack[-2].append(stack[-1])
            elif token == ")" and len(stack) > 1:
                stack.pop()
            # Ascending is the default.
            elif token.lower() != "asc":
                stack[-1].append(self.normalize_token(token))
        return stack[0]

    def read_definitions(self) -> dict[str, Json]:
        definitions = {}
        for kind, name, table, sql in self.objects:
            # SQLite itself writes the opening words, in a canonical form.
            terms = self.parse_terms(sql)
            if terms[1] == "virtual":
                definitions[name] = {"type": "virtual table", "sql": format_terms(terms[terms.index("using") :])}
            elif kind == "table":
                definitions[name] = self.read_table(name, terms[3:])
            elif kind == "index":
                definitions[name] = self.index(table, terms)
            else:
                # A trigger may have the name of a table.
                key = f"{name} ({kind})" if kind == "trigger" and name in self.list_other_names() else name
                definitions[key] = {"type": kind, "sql": format_terms(terms[3:])}
        return definitions

    def list_other_names(self) -> set[str]:
        return {name for kind, name, _, _ in self.objects if kind != "trigger"}

    def index(self, table: str, terms: list[Term]) -> Json:
        at, columns = next((at, term) for at, term in enumerate(terms) if isinstance(term, list))
        options = present(unique=terms[1] == "unique", where=format_terms(terms[at + 2 :]))
        return {"type": "index", "table": table, "columns": list(map(format_terms, split_at_commas(columns)))} | options

    def read_table(self, name: str, terms: list[Term]) -> Json:
        at, body = next((at, term) for at, term in enumerate(terms) if isinstance(term, list))
        parts = split_at_commas(body)
        columns = self.run_pragma("table_xinfo", name)
        indexes = self.run_pragma("index_list", name)
        unique = [self.format_indexed_columns(index) for _, index, _, origin, _ in indexes if origin == "u"]
        options = [format_terms(option) for option in split_at_commas(terms[at + 1 :])]
        for constraint in parts[len(columns) :]:
            options += split_clauses(constraint)
        if any(term == "autoincrement" for part in parts for inner in part for term in (inner, *inner)):
            options.append("autoincrement")
        return {"type": "table", "columns": list(map(self.read_column, columns, parts, strict=False))} | present(
            primary_key=[column[1] for column in sorted(columns, key=itemgetter(5)) if column[5]],
            unique=sorted(unique),
            checks=sorted(check for part in parts for check in find_brackets_after("check", part)),
            foreign_keys=self.list_foreign_keys(name),
            options=sorted(options),
        )

    def read_column(self, described: tuple[Any, ...], terms: list[Term]) -> Json:
        _, name, kind, is_required, default, *_ = described
        default_terms = self.parse_terms("null" if default is None else str(default))
        return {"name": name} | present(
            type=format_terms(self.parse_terms(str(kind))),
            not_null=bool(is_required),
            default=default_terms != ["null"] and format_terms(default_terms),
            generated="".join(find_brackets_after("as", terms)),
            options=sorted(split_clauses(terms[1:])),
        )

    def format_indexed_columns(self, index: str) -> str:
        keys = [
            (column, collation)
            for _, _, column, _, collation, is_key in self.run_pragma("index_xinfo", index)
            if is_key
        ]
        return ", ".join(f"{column} collate {rule}".lower().removesuffix(" collate binary") for column, rule in keys)

    def list_foreign_keys(self, table: str) -> list[str]:
        keys = []
        for _, group in groupby(self.run_pragma("foreign_key_list", table), itemgetter(0)):
            links = list(group)
            _, _, parent, _, _, on_update, on_delete, _ = links[0]
            key = f"({', '.join(str(link[3]) for link in links)}) references {parent}"
            if links[0][4] is not None:
                key += f" ({', '.join(str(link[4]) for link in links)})"
            actions = {"update": on_update, "delete": on_delete}
            key += "".join(f" on {event} {action}" for event, action in actions.items() if action != "NO ACTION")
            keys.append(key.lower())
        return sorted(keys)
