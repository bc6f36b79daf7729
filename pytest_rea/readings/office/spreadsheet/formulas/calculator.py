"""A program that calculates formulas with IronCalc.

It runs as a subprocess, since a short formula can need any amount of time, memory or stack. Each evaluation runs in a
forked child, so that a panic, a crash or a timeout affects only the formulas that cause it. To start quickly, it
imports nothing from this package.

It reads a JSON `Request` of `engine.py` from stdin, and writes a response in the format of `subprocess_reader`.
"""

import json
import os
import resource
import signal
import sys
from typing import Any

MAX_BYTES = 4 << 30
ERRORS = ("#DIV/0!", "#N/A", "#VALUE!", "#REF!", "#NUM!", "#NULL!", "#NAME?")
# IronCalc's own errors, by name, since the class of a Rust panic cannot be imported.
WORKBOOK_ERROR_NAMES = ("WorkbookError", "PanicException")
FORMULA_ERROR_STATUS, FAULT_STATUS = 3, 4
# A timeout is CPU time, so that it does not depend on the machine's load. A cell visit takes about 0.2 microseconds.
SECONDS_PER_CELL_VISIT = 2e-6


class EngineFault(Exception):
    """IronCalc raised an exception that no formula can cause."""


def describe_error(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"


def set_values(model: Any, values: list[Any]) -> None:
    for sheet, row, column, value in values:
        if value is None:
            model.clear_cell_contents(sheet, row, column)
        elif isinstance(value, bool):
            model.update_cell_with_bool(sheet, row, column, value)
        elif not isinstance(value, str):
            model.update_cell_with_number(sheet, row, column, value)
        elif value in ERRORS:
            model.update_cell_with_formula(sheet, row, column, f"={value}")
        else:
            model.update_cell_with_text(sheet, row, column, value)


def list_filled_cells(formula: list[Any]) -> list[tuple[int, int, int]]:
    sheet, row, column, _, height, width, _ = formula
    return [(sheet, row + down, column + across) for down in range(height) for across in range(width)]


def evaluate_formulas(model: Any, formulas: list[Any]) -> list[list[Any]]:
    """Return the values of the cells that each of `formulas` fills."""
    for sheet, row, column, text, height, width, _ in formulas:
        if height * width > 1:
            model.set_user_array_formula(sheet, row, column, width, height, text)
        else:
            model.update_cell_with_formula(sheet, row, column, text)
    model.evaluate()
    return [[model.get_cell_value(*cell) for cell in list_filled_cells(formula)] for formula in formulas]


class Calculator:
    def __init__(self, request: dict[str, Any]) -> None:
        import ironcalc

        self.min_timeout: float = request["min_timeout"]
        self.failure_seconds_left: float = request["max_failure_seconds"]
        # Whether a formula has no result for a cause that may not recur: a timeout, or a signal that ended the child.
        self.has_machine_fault = False
        self.model = ironcalc.create("book", "en", "UTC", "en")
        self.model.rename_sheet(0, "SHEET_0")
        for index in range(1, request["sheet_count"]):
            self.model.add_sheet(f"SHEET_{index}")
        set_values(self.model, request["values"])
        for sheet, row in request["hidden_rows"]:
            self.model.set_row_hidden(sheet, row, True)

    def run_child(self, values: list[Any], formulas: list[Any], output_descriptor: int) -> int:
        """Evaluate in the forked child, write the results to `output_descriptor`, and return the exit status."""
        timeout = self.min_timeout + SECONDS_PER_CELL_VISIT * sum(formula[-1] for formula in formulas)
        signal.setitimer(signal.ITIMER_PROF, timeout)
        with os.fdopen(output_descriptor, "w") as output:
            try:
                set_values(self.model, values)
                output.write(json.dumps(evaluate_formulas(self.model, formulas)))
            except BaseException as error:
                output.write(describe_error(error))
                is_caused_by_formula = isinstance(error, ValueError | OverflowError | MemoryError)
                if is_caused_by_formula or type(error).__name__ in WORKBOOK_ERROR_NAMES:
                    return FORMULA_ERROR_STATUS
                return FAULT_STATUS
        return 0

    def evaluate_in_child(self, values: list[Any], formulas: list[Any]) -> list[Any] | None:
        """Return the results of `formulas` with `values` in place, or None after a panic, a crash or a timeout."""
        read_descriptor, write_descriptor = os.pipe()
        process_id = os.fork()
        if process_id == 0:
            os._exit(self.run_child(values, formulas, write_descriptor))
        os.close(write_descriptor)
        with os.fdopen(read_descriptor) as pipe:
            output = pipe.read()
        _, wait_status, usage = os.wait4(process_id, 0)
        exit_status = os.waitstatus_to_exitcode(wait_status)
        if exit_status == FAULT_STATUS:
            raise EngineFault(output)
        if exit_status:
            self.failure_seconds_left -= usage.ru_utime + usage.ru_stime
            self.has_machine_fault |= exit_status < 0 or self.failure_seconds_left < 0
            return None
        results: list[Any] = json.loads(output)
        return results

    def evaluate_by_halves(self, values: list[Any], formulas: list[Any]) -> list[Any]:
        """Return the results of `formulas`, with None for each that fails. Precedents must come first."""
        if self.failure_seconds_left < 0:
            return [None] * len(formulas)
        results = self.evaluate_in_child(values, formulas)
        if results is not None:
            return results
        if len(formulas) <= 1:
            return [None] * len(formulas)
        middle = len(formulas) // 2
        results = self.evaluate_by_halves(values, formulas[:middle])
        known_values = list(values)
        for formula, result in zip(formulas, results, strict=False):
            cells = zip(list_filled_cells(formula), result or (), strict=False)
            known_values += [(*cell, value) for cell, value in cells]
        return results + self.evaluate_by_halves(known_values, formulas[middle:])


def build_response() -> dict[str, object]:
    try:
        request = json.load(sys.stdin)
        calculator = Calculator(request)
        results = [calculator.evaluate_by_halves(*evaluation) for evaluation in request["evaluations"]]
        return {"result": {"evaluations": results, "has_machine_fault": calculator.has_machine_fault}}
    except EngineFault as error:
        return {"fault": str(error)}
    except BaseException as error:
        if type(error).__name__ in WORKBOOK_ERROR_NAMES or isinstance(error, ValueError | OverflowError | MemoryError):
            return {"unreadable": describe_error(error)}
        return {"fault": describe_error(error)}


if __name__ == "__main__":
    # Printing a backtrace takes 50 times as long as the panic itself.
    os.environ["RUST_BACKTRACE"] = "0"
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _, hard_limit = resource.getrlimit(resource.RLIMIT_AS)
    if hard_limit == resource.RLIM_INFINITY and sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (MAX_BYTES, hard_limit))
    sys.stdout.write(json.dumps(build_response()))
