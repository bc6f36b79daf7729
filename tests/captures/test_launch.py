"""Which recorded applications a bundle can install and start."""

import pytest

from pytest_rea.bundles.export import export
from pytest_rea.errors import Refused
from pytest_rea.tasks.case import open_case
from tests.captures.support import TODO, copy_rea_capture, load_with_files, manifest, write_case

UBUNTU = "http://archive.ubuntu.com/ubuntu noble/universe amd64 Packages"
DEBIAN = "http://deb.debian.org/debian bookworm/main amd64 Packages"
VENDOR = "https://ada:secret@apt.example.com/linux stable/main amd64 Packages"
PPA = "https://ppa.launchpadcontent.net/a/b/ubuntu noble/main amd64 Packages"


def open_with_package(directory, **package):
    return open_case(copy_rea_capture(directory, lambda result: result["application"]["package"].update(package)))


@pytest.mark.parametrize(
    ("sources", "origins"),
    [
        ([UBUNTU], None),
        ([DEBIAN], None),
        ([DEBIAN], ["Debian"]),
        ([VENDOR, "http://mirror.example.com/ubuntu noble-updates/main amd64 Packages"], [None, "Ubuntu"]),
    ],
)
def test_a_package_of_the_distribution_is_exported(tmp_path, sources, origins):
    case = open_with_package(tmp_path / "capture", sources=sources, source_origins=origins)
    assert export(case, tmp_path / "bundle").environment == "mousepad"


@pytest.mark.parametrize(
    ("package", "cause"),
    [
        ({"sources": [VENDOR], "source_origins": ["Example"]}, "from https://apt.example.com/linux stable"),
        ({"sources": [PPA], "source_origins": ["LP-PPA-a-b"]}, "from https://ppa"),
        ({"sources": [PPA], "source_origins": None}, "from https://ppa"),
        ({"sources": [UBUNTU.replace("noble", "jammy")]}, "jammy"),
        ({"source_origins": [None]}, "installs only from Debian's archive"),
        ({"source_origins": []}, "installs only from Debian's archive"),
        ({"sources": []}, "from a .deb file"),
        ({"sources": [], "package_lists_present": False}, "Run apt-get update"),
        ({"kind": "snap"}, "it is a snap"),
        ({"kind": "flatpak"}, "it is a Flatpak"),
        ({"kind": "appimage"}, "it is an AppImage"),
        ({"kind": "unknown", "name": None}, "tarball"),
    ],
)
def test_any_other_package_validates_and_is_not_exported(tmp_path, package, cause):
    case = open_with_package(tmp_path / "capture", **package)
    assert case.validate("any").passed
    with pytest.raises(Refused, match=f"{cause}.*again"):
        export(case, tmp_path / "bundle")
    assert not (tmp_path / "bundle").exists()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["flatpak", "run", "org.xfce.mousepad"], "a Flatpak"),
        (["env", "A=b c", "/snap/bin/mousepad"], "a snap"),
        (["/opt/My Apps/Mousepad.AppImage", TODO], "an AppImage"),
    ],
)
def test_a_plain_capture_that_starts_another_kind_of_package_is_not_exported(tmp_path, command, cause):
    application = {"package": "mousepad", "command": command, "window_class": "Mousepad"}
    case = open_case(write_case(tmp_path / "capture", files={"capture.json": manifest(application=application)}))
    with pytest.raises(Refused, match=cause):
        export(case, tmp_path / "bundle")


def load_with_launch(directory, **application):
    aliases = {"/home/ada/Work": "/mnt/work", "/home/ada/link/../cfg/app": "/home/ada/real/cfg/app", "/srv": "/srv"}

    def change(result):
        result["application"].update(application)
        result["state"]["selected_paths"] += [{"path": path, "physical": aliases[path]} for path in aliases]

    return load_with_files(directory, {f"{physical}/a b": b"" for physical in aliases.values()}, change)


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        *((same, same) for same in (TODO, "/home/ada/Documents/", "/home/ada/new", "--new", "", "/usr/share", "a=b")),
        *((same, same) for same in ("https://example.com/../a", "../../mnt-not", "/", "Work/a b")),
        ("/mnt/work/a b", "/home/ada/Work/a b"),
        ("--open=/mnt/work", "--open=/home/ada/Work"),
        ("file:///mnt/work/a%20b", "file:///home/ada/Work/a%20b"),
        ("/home//ada/./Documents/todo.txt", f"/home/ada/{TODO}"),
        (f"Empty/../{TODO}", f"/home/ada/{TODO}"),
        ("/home/ada/link/../cfg/app/a b", "/home/ada/real/cfg/app/a b"),
    ],
)
def test_a_launch_argument_follows_its_file(tmp_path, argument, expected):
    capture = load_with_launch(tmp_path, argv=["mousepad", argument])
    assert (capture.application.command, capture.recording.export_problems) == (("mousepad", expected), [])


def test_the_directory_that_env_changed_to_is_the_working_directory(tmp_path):
    argv = ["env", "-C", "Work/", "mousepad", "a b"]
    application = load_with_launch(tmp_path, argv=argv, application_working_directory="/mnt/work").application
    assert (application.command, application.working_directory) == (("env", "mousepad", "a b"), "Work")


@pytest.mark.parametrize(
    ("application", "cause"),
    [
        ({"argv": ["mousepad", "/srv/a b"]}, "launch argument /srv/a b"),
        ({"argv": ["mousepad", "a b"], "working_directory": "/srv"}, "launch argument a b"),
        ({"argv": ["env", "XDG_CONFIG_HOME=/home/ada/link/../cfg", "mousepad"]}, "launch argument XDG_CONFIG_HOME"),
        ({"argv": ["./mousepad"], "working_directory": "/usr/bin"}, "by a path that a bundle lacks"),
        ({"executable": {"path": "/home/ada/bin/mousepad"}}, "by a path that a bundle lacks"),
    ],
)
def test_a_launch_that_a_bundle_cannot_repeat_is_not_exported(tmp_path, application, cause):
    load_with_launch(tmp_path / "capture", **application)
    with pytest.raises(Refused, match=cause):
        export(open_case(tmp_path / "capture"), tmp_path / "bundle")


@pytest.mark.parametrize(("suite", "has_warning"), [("bookworm", False), ("trixie", True)])
def test_a_package_of_another_release_is_exported_with_a_warning(tmp_path, suite, has_warning):
    source = f"http://mirror.example.com/debian {suite}/main amd64 Packages"
    case = open_with_package(tmp_path / "capture", sources=[source], source_origins=["Debian"])
    limitations = export(case, tmp_path / "bundle").limitations
    assert any("was not recorded from Debian 12" in limitation for limitation in limitations) == has_warning
