"""Taking the API key out of text that a runner, an agent or a provider wrote."""

import base64
import json
import re
from typing import Any
from urllib.parse import quote

REDACTED = "[redacted]"
# Messages get cut short, often in the middle of the key. Any piece of it this long goes too.
PIECE = 12


class Redaction:
    def __init__(self, key: str | None) -> None:
        encodings = (
            [key, json.dumps(key)[1:-1], quote(key, safe=""), base64.b64encode(key.encode()).decode()] if key else []
        )
        pieces = {text[at : at + PIECE] for text in encodings for at in range(max(1, len(text) - PIECE + 1))}
        longest_first = sorted(pieces, key=len, reverse=True)
        self.pattern = re.compile(f"(?=({'|'.join(map(re.escape, longest_first))}))") if pieces else None
        self.pieces = [piece.encode(errors="surrogateescape") for piece in pieces]

    def is_in(self, data: bytes) -> bool:
        return any(piece in data for piece in self.pieces)

    def text(self, text: str) -> str:
        parts, hidden_to = [], -1
        for match in self.pattern.finditer(text) if self.pattern else ():
            if match.start() > hidden_to:
                parts += [text[max(hidden_to, 0) : match.start()], REDACTED]
            hidden_to = max(hidden_to, match.end(1))
        return "".join(parts) + text[max(hidden_to, 0) :]

    def data(self, value: Any) -> Any:
        """Redact the JSON `value`, including its keys."""
        if isinstance(value, dict):
            return {self.text(key): self.data(member) for key, member in value.items()}
        if isinstance(value, list):
            return [self.data(member) for member in value]
        return self.text(value) if isinstance(value, str) else value
