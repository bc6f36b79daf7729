"""REA's JSON envelope around a command's result."""

import hashlib
import json
from typing import Any

from pytest_rea.tasks.case import Case

PROVIDER = {"id": "rea-desktop", "name": "REA desktop application capture", "version": "1"}


def shortest_number(text: str) -> int | float:
    """RFC 8785, from which the id is made, writes 5.0 as 5."""
    return int(number) if (number := float(text)).is_integer() else number


def envelope(
    case: Case, operation: str, predicate_type: str, confidence: str, result: dict[str, Any], limitations: list[str]
) -> dict[str, Any]:
    fields = {
        "provider": PROVIDER,
        "operation": operation,
        "predicate_type": predicate_type,
        "parameters": {
            "capture_evidence_id": case.capture.recording.evidence_id,
            "seed_checkpoint": case.settings.seed_checkpoint,
            "end_checkpoint": case.settings.end_checkpoint,
        },
        "normalized_result": result,
        "confidence": confidence,
        "authority": "analyst-inference",
        "limitations": limitations,
        "locations": [],
        "evidence_links": [],
        **dict.fromkeys(("environment", "subject", "raw_result", "analysis_profile", "relationship_coverage")),
    }
    hashed = json.loads(json.dumps(fields), parse_float=shortest_number)
    canonical = json.dumps(hashed, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return {"evidence_id": f"ev_{hashlib.sha256(canonical.encode(errors='replace')).hexdigest()}", **fields}
