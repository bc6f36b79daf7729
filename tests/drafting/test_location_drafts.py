"""A URL or a directory path that an edit writes may be spelled in any equivalent way."""

import pytest

from pytest_rea.grading.urls import normalize_location


@pytest.mark.parametrize(
    ("first", "second", "is_equivalent"),
    [
        ("file:///srv/Boat", "file://localhost/srv/Boat/", True),
        ("file:///srv/Caf%C3%A9%20(old) Menu", "file:///srv/Caf%c3%a9%20%28old%29/ Menu", True),
        ("https://example.org", "HTTPS://Example.ORG:443/", True),
        ("https://example.org/~a/é?q=a%2fb", "https://example.org/%7Ea/%C3%A9?q=a%2Fb", True),
        ("~/Boat", "~/Boat/", True),
        ("file:///srv/Boat", "file:///srv/boat", False),
        ("file:///srv/My%20Boat", "file:///srv/My Boat", False),
        ("/srv/plan.txt", "/srv/plan.txt/", False),
        ("https://example.org/docs", "https://example.org/docs/", False),
        ("https://example.org", "http://example.org", False),
        ("http://example.org", "http://example.org:443", False),
        ("https://example.org/?a=1&b", "https://example.org/?a=1%26b", False),
        ("https://example.org/%41", "https://example.org/%2541", False),
        ("proxy_pass http://backend", "proxy_pass http://backend/", False),
    ],
)
def test_equivalent_locations(first, second, is_equivalent):
    assert (normalize_location(first) == normalize_location(second)) == is_equivalent


@pytest.mark.parametrize(
    ("file", "template", "old", "new"),
    [
        ("bookmarks", "file:///srv/Music\n{}\n", "file:///srv/Old", "file:///srv/Projects/My%20Boat"),
        ("a.ini", "[downloads]\ndirectory={}\n", "~/Downloads", "~/Projects/Boat"),
        ("a.json", '{{"homepage": "{}"}}', "about:blank", "https://example.org"),
        ("a.xml", "<settings><home>{}</home></settings>", "about:blank", "https://example.org"),
    ],
)
def test_a_trailing_slash_does_not_count(drafted, file, template, old, new):
    task = drafted(f"Use {new}.", template.format(old), template.format(new), f"Documents/{file}")
    wrong = [f"{new}/x", new.rpartition("/")[0], f"{new}s"]
    task.separates([template.format(f"{new}/")], map(template.format, wrong))


def test_a_slash_counts_where_it_is_the_edit(drafted):
    drafted("End the path with a slash.", "[a]\npath=~/Boat\n", "[a]\npath=~/Boat/\n", "Documents/a.ini").separates(
        wrong=["[a]\npath = ~/Boat\n"]
    )


@pytest.mark.parametrize(("path", "mention"), [("Projects/Boat", "Projects/Boat"), ("Pictures/sea.jpg", "sea.jpg")])
def test_a_path_that_the_prompt_gives_is_required_beside_another_setting(drafted, path, mention):
    build_settings = "[a]\nuri=/home/user/{}\nwrap={}\n".format
    seed, end = build_settings("Downloads", "false"), build_settings(path, "true")
    task = drafted(f"Choose {mention} and turn wrap on.", seed, end, ".config/a/a.ini")
    task.separates([end], [build_settings("Downloads", "true")])
