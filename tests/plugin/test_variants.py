"""A family's variants as items."""

import json
import shutil

import pytest
from lxml import etree

from tests.captures.support import TODO, write_files
from tests.catalog.support import add_variant, write_family
from tests.plugin.test_collection import names, outcomes


def test_each_variant_is_an_item_in_row_order(pytester, run):
    write_family(pytester.path / "shop", rejected=["salt", "oil"])
    result = run()
    assert list(outcomes(result).items()) == [
        ("shop/task.json::shop", "passed"),
        ("shop/task.json::shop[tea]", "passed"),
        ("shop/task.json::shop[rice]", "passed"),
    ]
    result.stdout.fnmatch_lines(["tasks: 1 ok", "variants: 2 ok", "rows: 2 rejected, in shop; variants/index.json*"])


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["-k", "rice"], ["shop[rice]"]),
        (["-k", "shop[tea]"], ["shop[tea]"]),
        (["shop/task.json::shop[rice]"], ["shop[rice]"]),
        (["-m", "rea(kind='variant')"], ["shop[tea]", "shop[rice]"]),
        (["--deselect", "shop/task.json::shop[tea]"], ["shop", "shop[rice]"]),
    ],
)
def test_selection_of_variants(pytester, run, arguments, expected):
    write_family(pytester.path / "shop")
    assert names(run(*arguments)) == expected


def test_a_broken_variant_fails_alone_and_is_the_last_failed(pytester, run):
    add_variant(write_family(pytester.path / "shop"), "rice", expected_item="mice")
    result = run()
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["shop/variants/rice/task.json:5: milk: does not pass on the end"])
    assert names(run("--lf")) == ["shop[rice]"]


def test_variants_under_xdist_with_junit(pytester):
    add_variant(write_family(pytester.path / "shop"), "rice", expected_item="mice")
    pytester.runpytest("-n", "2", "--junitxml=junit.xml").assert_outcomes(passed=2, failed=1, skipped=1)
    [failure] = etree.parse(pytester.path / "junit.xml").xpath("//testcase[failure]")
    assert failure.get("name") == "shop[rice]"
    assert failure.xpath(".//property[@name='rea_variant']/@value") == ["rice"]


def test_a_variant_grades_the_attempts_in_its_own_directory(pytester, run):
    family = write_family(pytester.path / "shop", files={f"right/first/{TODO}": "buy milk\n"})
    run().assert_outcomes(passed=4)
    write_files(family / "variants/tea", {f"wrong/mislabelled/{TODO}": "buy tea\n"})
    result = run()
    result.assert_outcomes(passed=3, failed=1)
    result.stdout.fnmatch_lines(
        ["*every check passes on shop/variants/tea/wrong/mislabelled, which is labelled wrong*"]
    )


def test_stale_variants_fail_as_one_item(pytester, run):
    write_files(write_family(pytester.path / "shop"), {"parameters.csv": "item\nmilk\nflour\n"})
    result = run()
    assert list(outcomes(result).items())[1:] == [("shop/task.json::shop-variants", "failed")]
    result.stdout.fnmatch_lines(["*run: rea generate shop"])


def test_a_damaged_index_fails_as_one_item(pytester, run):
    write_files(write_family(pytester.path / "shop"), {"variants/index.json": "{"})
    result = run()
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["shop/variants/index.json*"])


def test_a_missing_variant_fails_alone(pytester, run):
    shutil.rmtree(write_family(pytester.path / "shop") / "variants/tea")
    result = run()
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["shop/variants/tea*run: rea generate shop"])


def test_a_family_that_was_never_generated_skips_one_item_unless_strict(pytester, run):
    shutil.rmtree(write_family(pytester.path / "shop") / "variants")
    result = run("-rs")
    result.assert_outcomes(passed=1, skipped=1)
    result.stdout.fnmatch_lines(["SKIPPED*run: rea generate shop"])
    run("--rea-strict").assert_outcomes(passed=1, failed=1)


@pytest.mark.parametrize(
    ("sample", "variant_ids"),
    [([], ["tea"]), (["--rea-sample-variants=0"], []), (["-orea_sample_variants=all"], ["tea", "rice"])],
)
def test_audit_and_replay_cover_a_sample_of_variants(pytester, sample, variant_ids):
    family = write_family(pytester.path / "shop")
    for variant_id in ("tea", "rice"):
        (family / "variants" / variant_id / "solution.json").write_text(json.dumps({"steps": []}))
    items, _ = pytester.inline_genitems("--rea-audit", "--rea-replay", *sample)
    assert [item.name for item in items][4:] == [
        "shop-audit",
        *(f"shop-{kind}[{variant_id}]" for kind in ("audit", "replay") for variant_id in variant_ids),
    ]


def test_the_audit_of_a_variant_uses_its_own_task(pytester, run):
    write_family(pytester.path / "shop")
    result = run("--rea-audit", "-k", "audit[tea]")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["shop/variants/tea/task.json:1: score *", "*list of shop for tea*"])


def test_the_path_of_a_variant_is_answered_with_its_node_id(pytester, run):
    write_family(pytester.path / "shop")
    result = run("shop/variants/tea")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert "shop/task.json::shop[tea]'" in result.stderr.str()
