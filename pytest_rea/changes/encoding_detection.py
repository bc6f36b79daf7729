"""Detects a text's encoding for a draft, which stores the result in its checks. Grading detects nothing."""

# Windows' code pages and its wide encodings. gb18030 is a superset of GBK, and cp932 of Shift-JIS.
WINDOWS_ENCODINGS = (
    *(f"cp{code_page}" for code_page in (874, 932, 949, *range(1250, 1259))),
    *("big5hkscs", "gb18030", "utf-16", "utf-16-be", "utf-16-le", "utf-32"),
)


def detect_encoding(data: bytes) -> str | None:
    """Return the most likely encoding of `data`, which is not UTF-8 text, or None if it is binary."""
    import chardet

    result = chardet.detect(
        data, include_encodings=WINDOWS_ENCODINGS, max_bytes=len(data), compat_names=False, no_match_encoding=None
    )
    encoding = result["encoding"]
    return encoding and encoding.replace("cp125", "windows-125")
