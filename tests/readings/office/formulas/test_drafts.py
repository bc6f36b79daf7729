"""Drafts run formulas and rules on other inputs, and the audit finds a task that does not."""

import subprocess

import pytest
from openpyxl.formatting.rule import CellIsRule, FormulaRule
from openpyxl.styles import PatternFill
from openpyxl.worksheet.datavalidation import DataValidation

from pytest_rea.fixes.audits import audit
from tests.readings.office.formulas.workbooks import build_xlsx, store_results
from tests.recordings.score import with_task

BOOK = "Documents/stock.xlsx"
RED = PatternFill("solid", bgColor="FF0000")
TOTAL_PROMPT = 'Add a "Total" row with a formula that sums the Count column.'
RULE_PROMPT = "Add a conditional formatting rule that fills Count red when it is greater than 15."
SEED = {BOOK: build_xlsx()}


def build_total(formula="=SUM(C2:C8)", stored=None):
    data = build_xlsx({"A9": "Total", "C9": formula})
    return {BOOK: store_results(data, {"C9": stored}) if stored else data}


def build_rule(condition):
    if isinstance(condition, str):
        rule = FormulaRule(formula=[condition], fill=RED)
    else:
        rule = CellIsRule(operator="greaterThan", formula=[str(condition)], fill=RED)
    return {BOOK: build_xlsx(rules=[("C2:C8", rule)])}


def test_a_required_formula_must_follow_its_inputs(drafted, passes):
    case = drafted(TOTAL_PROMPT, SEED, build_total(stored=83))
    assert passes(case, build_total("=C2+C3+C4+C5+C6+C7+C8"))
    assert not passes(case, build_total("=C2+79"))
    assert not passes(case, build_total("=SUM(C2:C4)", stored=83))


def test_a_rule_that_hard_codes_its_rows_earns_nothing(drafted, tmp_path):
    case = drafted(RULE_PROMPT, SEED, build_rule(15))
    workbook_path = tmp_path / "home" / BOOK
    workbook_path.parent.mkdir(parents=True)
    workbook_path.write_bytes(build_rule("OR(ROW()=5,ROW()=7)")[BOOK])
    grade = case.grade(tmp_path / "home")
    assert [check_id for check_id, verdict in grade.verdicts.items() if not verdict.passed] == ["rules-on-other-inputs"]
    assert grade.score == 0


def test_a_rule_must_hold_for_zero(drafted, passes):
    def build_comparison(operator, *operands):
        return {BOOK: build_xlsx(rules=[("C2:C8", CellIsRule(operator=operator, formula=operands, fill=RED))])}

    prompt = "Add a conditional formatting rule that fills Count red when it is less than 10."
    case = drafted(prompt, SEED, build_comparison("lessThan", "10"))
    assert passes(case, build_comparison("lessThanOrEqual", "9"))
    assert not passes(case, build_comparison("between", "1", "9"))


def test_a_typed_result_passes_where_no_formula_is_required(drafted, passes):
    case = drafted('Add a "Total" row for Count.', SEED, build_total())
    assert passes(case, build_total(83))


def test_a_rule_must_have_the_threshold_even_where_direct_formats_pass(drafted, passes):
    def fill_directly(sheet):
        sheet["C5"].fill = sheet["C7"].fill = PatternFill("solid", fgColor="FF0000")

    case = drafted("Give the Count cell a red background wherever it is greater than 15.", SEED, build_rule(15))
    assert passes(case, {BOOK: build_xlsx(edit=fill_directly)})
    assert passes(case, build_rule("C2>15"))
    assert not passes(case, build_rule(12))


def test_a_validation_must_have_the_threshold_and_the_rows(drafted, passes):
    def build_validation(threshold, cells="C2:C8"):
        rule = DataValidation("whole", str(threshold), operator="lessThan", showErrorMessage=True, sqref=cells)
        return {BOOK: build_xlsx(edit=lambda sheet: sheet.add_data_validation(rule))}

    case = drafted("Only allow whole numbers below 50 for Count.", SEED, build_validation(50))
    assert passes(case, build_validation(50))
    assert not passes(case, build_validation(51))
    assert not passes(case, build_validation(50, "C2:C7"))


@pytest.mark.parametrize(
    ("prompt", "end", "families"),
    [
        (TOTAL_PROMPT, build_total('=SUMIF(C2:C8,">1")', stored=83), ["hard-coded", "threshold"]),
        (RULE_PROMPT, build_rule(15), ["hard-coded", "threshold"]),
    ],
    ids=["formula", "rule"],
)
def test_the_audit_finds_a_task_without_the_check_and_suggests_it(drafted, prompt, end, families):
    case = drafted(prompt, SEED, end)
    assert audit(case).survivors == []
    checks = [check for check in case.task.checks if check.get("reading") != "behaviour"]
    survivors = audit(with_task(case, {"name": "edit", "prompt": prompt, "checks": checks})).survivors
    assert [survivor.family for survivor in survivors if survivor.family in families] == families
    assert {survivor.check["reading"] for survivor in survivors} == {"behaviour"}


def test_the_audit_finds_a_task_that_trusts_a_stale_result(drafted):
    case = drafted(TOTAL_PROMPT, SEED, build_total("=AGGREGATE(9,6,C2:C8)", stored=83))
    assert audit(case).families["stale-result"] == {"must": "fail", "tried": 1, "survived": 0}
    checks = [check for check in case.task.checks if check.get("reading") != "behaviour"]
    survivors = audit(with_task(case, {"name": "edit", "prompt": TOTAL_PROMPT, "checks": checks})).survivors
    assert [survivor.check["reading"] for survivor in survivors if survivor.family == "stale-result"] == ["behaviour"]


@pytest.mark.desktop
@pytest.mark.parametrize("extension", ["xlsx", "ods", "gnumeric"])
@pytest.mark.parametrize(
    ("edit", "prompt"), [("formula", TOTAL_PROMPT), ("rule", RULE_PROMPT)], ids=["formula", "rule"]
)
def test_saved_files_get_the_same_verdicts(drafted, passes, require_programs, tmp_path, extension, edit, prompt):
    require_programs("soffice", "ssconvert")
    homes = {
        "seed": SEED,
        "formula-end": build_total(),
        "formula-right": build_total("=SUM(C2:C4)+SUM(C5:C8)"),
        "formula-wrong": build_total("=C2+79"),
        "rule-end": build_rule(15),
        "rule-right": build_rule("$C2>=16"),
        "rule-threshold": build_rule(12),
        "rule-rows": build_rule("OR(ROW()=5,ROW()=7)"),
    }
    books = {name: home[BOOK] for name, home in homes.items()}
    paths, saved = [tmp_path / f"{name}.xlsx" for name in books], tmp_path / "saved"
    saved.mkdir()
    for path in paths:
        path.write_bytes(books[path.stem])
        if extension == "gnumeric":
            subprocess.run(["ssconvert", path, saved / f"{path.stem}.gnumeric"], check=True, capture_output=True)
    if extension != "gnumeric":
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", extension, "--outdir", saved, *paths]
        subprocess.run(command, check=True, capture_output=True)
    homes = {name: {f"Documents/stock.{extension}": (saved / f"{name}.{extension}").read_bytes()} for name in books}
    case = drafted(prompt, homes["seed"], homes[f"{edit}-end"])
    assert [name for name, home in homes.items() if passes(case, home)] == [f"{edit}-end", f"{edit}-right"]
