from tests.readings.files import read, readings_for

UNIT = """# Backup
[Service] ; nightly
Environment=A=1
Environment = B=2
ExecStart=/bin/run \\
--fast
requires =
    one==1
    two==2
; spare
quiet
"""


def test_repeats_continuations_switches_and_comments_are_kept():
    assert read(UNIT, "a.service") == {
        "groups": {
            "Service": {
                "Environment": ["A=1", "B=2"],
                "ExecStart": "/bin/run \\\n--fast",
                "requires": "\none==1\ntwo==2",
                "quiet": None,
            }
        },
        "order": {"Service": ["Environment", "Environment", "ExecStart", "requires", "quiet"]},
        "group_order": ["Service"],
        "comments": [
            {"text": "Backup", "above": "Service"},
            {"text": "nightly", "beside": "Service"},
            {"text": "spare", "above": "quiet"},
        ],
    }


def test_indented_keys_and_a_final_backslash_continue_nothing():
    assert read("[core]\n\ta = 1\n\t\tb = 2\nc = 3\n\td = 4\n")["groups"] == {
        "core": {"a": "1", "b": "2", "c": "3", "d": "4"}
    }
    assert read("[paths]\nroot=C:\\\nnext=1\n")["groups"] == {"paths": {"root": "C:\\", "next": "1"}}


def test_another_order_shows_only_in_the_order():
    one, other = read("[a]\nx=1\ny=2\n[b]\nz=3\n"), read("[b]\r\nz = 3\r\n\r\n[a]\r\ny=2\r\nx=1")
    assert one["groups"] == other["groups"]
    assert one["order"] != other["order"]


def test_toml_and_prose_are_not_key_files():
    assert readings_for("a.toml", b"[a]\nb = 1\n")[0] == "data"
    assert "ini" not in readings_for("list.txt", b"[Groceries]\neggs\n")
    assert "ini" not in readings_for("nginx.conf", b"server {\n}\n")
