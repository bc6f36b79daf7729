"""The `audacity` reading: an `.aup3` project as it was last saved, with times in seconds.

Keys:
    project: rate, tags, tracks
    track: name, type, channel, rate, gain (in decibels), pan, mute, solo, clips, labels, effects
    clip: name, start, end, format, envelope, samples
    label: title, start, end

A stereo track is two items. `samples` is an exact digest, so a cut must be at the same sample. To allow a tolerance,
ignore it and check an exported file.

Not visible: the selection, zoom, the undo history, trimmed samples, the parameters of realtime effects, the tempo and
MIDI notes.

Limits: 256 MiB of samples in a clip and 1 GiB in all. A stretched clip is not read. It is tested with Audacity 3.2.
"""

from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.reading import OpenFile, Reading
from pytest_rea.views.formats import SQLITE_MAGIC

APPLICATION_ID = b"AUDY"
APPLICATION_ID_OFFSET = 68
LABEL_TOLERANCE_SECONDS = 0.05
TRAITS = Traits(
    name_keys=("name", "title"),
    places={
        "/tracks/*": "track {1.name}",
        "/tracks/*/clips/*": "clip {2} of track {1.name}",
        "/tracks/*/labels/*": "label {2.title}",
    },
    near={"/tracks/*/labels/*/start": LABEL_TOLERANCE_SECONDS, "/tracks/*/labels/*/end": LABEL_TOLERANCE_SECONDS},
)


def is_audacity_project(file: OpenFile) -> bool:
    # The application id of a new project may be only in its -wal file.
    is_identified = file.data.startswith(APPLICATION_ID, APPLICATION_ID_OFFSET) or file.name.lower().endswith(".aup3")
    return is_identified and file.data.startswith(SQLITE_MAGIC)


def read_audacity_project(file: OpenFile) -> object:
    from pytest_rea.readings.media.audacity.project import read_project

    return read_project(file.get_view()["tables"])


@hookimpl
def rea_readings() -> list[Reading]:
    return [
        Reading("audacity", is_audacity_project, read_audacity_project, TRAITS, rank=2, applies_to_directories=False)
    ]
