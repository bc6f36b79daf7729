"""The stored form of a run's action log, in which each screenshot is a separate blob."""

import base64
import json
from typing import Final, Literal

from pytest_rea.desktop.server.actions import Action, ActionLogRecord
from pytest_rea.models import Sha256, StoredModel
from pytest_rea.trials.redaction import Redaction
from pytest_rea.trials.storage.blob_store import BlobStore, MissingArtifact, compute_sha256, parse_artifact

FORMAT: Final = "pytest-rea.kept-actions/1"


class StoredAction(Action):
    """An action with the digest of the screenshot that followed it."""

    screen: Sha256 | None


class StoredActionLog(StoredModel):
    """The blob that a run's `actions` refers to."""

    format: Literal["pytest-rea.kept-actions/1"]
    # The digest of the screenshot before the first action.
    first_screen: Sha256 | None
    actions: list[StoredAction]

    def serialize(self) -> bytes:
        """Return the log as JSON. A lone surrogate becomes `?`."""
        return json.dumps(self.model_dump(), indent=1, ensure_ascii=False).encode(errors="replace")


def split_action_log(data: bytes, redaction: Redaction, with_screens: bool) -> tuple[StoredActionLog, dict[str, bytes]]:
    """Convert the server's log to a redacted log and its screenshots by digest.

    Pixels cannot be redacted, so all screenshots are dropped if an action contains the API key.

    Raises:
        MissingArtifact: `data` is not a valid log.
    """
    log = parse_artifact(ActionLogRecord, data, "the server's action log")
    original_actions = [action.model_dump() for action in log.actions]
    try:
        redacted_actions = redaction.data(original_actions)
        screens = []
        if with_screens and redacted_actions == original_actions:
            screens = [base64.b64decode(screen) for screen in log.screens]
        digests_by_index = dict(enumerate(map(compute_sha256, screens)))
        actions = []
        for fields in redacted_actions:
            digest = digests_by_index.get(fields["screen"])
            actions.append(StoredAction.model_validate(fields | {"screen": digest}))
    except (ValueError, KeyError, RecursionError) as error:
        raise MissingArtifact(f"the server's action log cannot be converted: {error!r}") from None
    stored_log = StoredActionLog(format=FORMAT, first_screen=digests_by_index.get(0), actions=actions)
    return stored_log, dict(zip(digests_by_index.values(), screens, strict=True))


def load_action_log(store: BlobStore, digest: str) -> StoredActionLog:
    """Read the log with the given digest. Raises `MissingArtifact` if it is missing or damaged."""
    return parse_artifact(StoredActionLog, store.read_blob(digest), f"the action log {digest}")
