"""One spelling for equivalent URLs and directory paths, which the loose mode `location` compares."""

import re
from urllib.parse import quote, unquote_to_bytes

# A whole value. A file manager's bookmark may have a label after its URL.
URL_PATTERN = re.compile(
    r"(?P<scheme>[A-Za-z]+)://(?P<user>[^/?#@\s]*@)?(?P<host>[^/?#\s]*)(?P<path>[^?#\s]*)(?P<query>\S*)(?P<label> .*)?"
)
PATH_PATTERN = re.compile(r"(?:~|\$HOME)?/[^\n]*")
DEFAULT_PORTS = {"http": ":80", "https": ":443"}
# In these schemes a URL names a file or a directory. A web server may tell `/docs` from `/docs/`.
FILE_SYSTEM_SCHEMES = ("dav", "davs", "file", "ftp", "nfs", "sftp", "smb")
FILE_EXTENSION = re.compile(r"[^/]\.[A-Za-z]\w{0,4}/+$")
RESERVED_ESCAPE = re.compile(r"(%(?:2[346-9BCFbcf5]|3[ABDFabdf]|40|5[BDbd]|2[1Aa]))")


def strip_trailing_slash(path: str) -> str:
    """Return `path` without its final slashes, unless it is the root or its extension marks it as a regular file."""
    return path if FILE_EXTENSION.search(path) else path.rstrip("/") or "/"


def normalize_escapes(text: str, safe: str) -> str:
    return quote(unquote_to_bytes(text.encode(errors="surrogatepass")), safe=safe)


def normalize_web_escapes(text: str) -> str:
    """Follow RFC 3986, section 6.2.2: a reserved character differs from its escape, and no other does."""
    parts = RESERVED_ESCAPE.split(text)
    parts[0::2] = [normalize_escapes(part, ":/?#[]@!$&'()*+,;=") for part in parts[0::2]]
    parts[1::2] = [escape.upper() for escape in parts[1::2]]
    return "".join(parts)


def is_url(text: str) -> bool:
    """Return whether `text` is a URL whose spelling `normalize_location` can normalize."""
    url = URL_PATTERN.fullmatch(text)
    return url is not None and url["scheme"].lower() in (*DEFAULT_PORTS, *FILE_SYSTEM_SCHEMES)


def normalize_location(text: str) -> str:
    """Return the canonical spelling of a URL or an absolute path. Any other text is returned as it is."""
    url = URL_PATTERN.fullmatch(text)
    if url is None or not is_url(text):
        return strip_trailing_slash(text) if PATH_PATTERN.fullmatch(text) else text
    scheme, host, path, query = url["scheme"].lower(), url["host"].lower(), url["path"], url["query"]
    if scheme in DEFAULT_PORTS:
        host = host.removesuffix(DEFAULT_PORTS[scheme])
        path, query = normalize_web_escapes(path or "/"), normalize_web_escapes(query)
    else:
        path = normalize_escapes(strip_trailing_slash(path), "/")
    if (scheme, host) == ("file", "localhost"):
        host = ""
    return f"{scheme}://{url['user'] or ''}{host}{path}{query}{url['label'] or ''}"
