"""Recognizing sign-in files by path and by content: cookies, saved logins, keyrings, private keys and tokens."""

import glob
import io
import lzma
import re
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

from pytest_rea.grading.temporary_files import BACKUP_SUFFIX
from pytest_rea.views.archive import Archive
from pytest_rea.views.formats import SQLITE_MAGIC, ZIP_MAGIC, Source, unpacked, view_of
from pytest_rea.views.limits import WHOLE, Unreadable

COOKIES = "it stores cookies"
LOGINS = "it stores saved logins or their key"
KEYRING = "it is a keyring or a password database"
PRIVATE_KEY = "it contains a private key"
CREDENTIALS = "it contains a password or an access token"

# Globs in lower case, separated by spaces. Each matches the end of a path, at any depth.
GLOBS_BY_REASON = {
    COOKIES: (
        "cookies cookies.sqlite cookies.db cookies.binarycookies extension?cookies safe?browsing?cookies "
        ".*/**/cookies.* .*/**/cookie .cookies* sessionstore.js* sessionstore-backups/** "
        ".*/**/sessions/session_[0-9]* .*/**/sessions/tabs_[0-9]*"
    ),
    LOGINS: (
        "logins.json logins-backup.json logins.db signons.sqlite signons*.txt key[34].db signedinuser.json "
        "login?data login?data?for?account"
    ),
    KEYRING: (
        ".*/**/keyrings/** .*/**/kwalletd/** .*/**/kwallet/** .*/**/python_keyring/** .password-store/** "
        "*.keyring *.kwl *.kdbx *.kdb *.psafe3 *.keychain *.keychain-db"
    ),
    PRIVATE_KEY: (
        ".ssh/** id_rsa id_dsa id_ecdsa id_ed25519 id_ecdsa_sk id_ed25519_sk private-keys-v1.d/** secring.* "
        "*.ppk *.p12 *.pfx *.jks *.keystore"
    ),
    CREDENTIALS: (
        ".netrc _netrc .authinfo .authinfo.gpg .git-credentials .subversion/auth/** .config/gh/hosts.yml .config/hub "
        ".*/**/credentials .*/**/credentials.* .*/**/.credentials* .*/**/auth.json .*/**/token .*/**/tokens.json "
        ".*/**/token.json .*/**/stored_tokens .aws/sso/** .aws/cli/cache/** .azure/** .config/gcloud/** .oci/** "
        ".kube/config .docker/config.json .dockercfg rclone.conf .rclone.conf .s3cfg .boto .passwd-s3fs .vault-token "
        ".npmrc .pypirc .config/pypoetry/auth.toml .m2/settings-security.xml .pgpass .mylogin.cnf .smbcredentials "
        ".htpasswd .vnc/passwd .davfs2/secrets .xauthority .iceauthority"
    ),
}
PUBLIC_GLOBS = ".ssh/**/*.pub .ssh/known_hosts* .ssh/authorized_keys* .ssh/config"
# Settings that are sign-in files only if they match `PASSWORD_SETTING`.
SETTINGS_GLOBS = (
    ".env .env.* *.env .envrc .gitconfig .git/config .config/git/config .hgrc .aws/config .my.cnf .wgetrc .curlrc "
    "pip.conf uv.toml .condarc .yarnrc .yarnrc.yml .bundle/config .m2/settings.xml gradle.properties nuget.config "
    ".terraformrc .msmtprc .muttrc .mbsyncrc .offlineimaprc .fetchmailrc .purple/accounts.xml filezilla/*.xml "
    "*.remmina *.nmconnection credentials.json client_secret*.json token.json .bashrc .zshrc .profile .bash_profile"
)
PASSWORD_SETTING = re.compile(
    rb"(?:pass|password|passwd|secret|secret_?(?:access_?)?key|token|api_?key)[\"']?[ \t]*[=:>][ \t]*[\"']?[^\s\"'$<]"
    rb"|^[ \t]*pass(?:word)?[ \t]+\S|<pass |cleartextpassword|authorization:|://[^\s/:@]+:[^\s/@]+@",
    re.IGNORECASE | re.MULTILINE,
)
# Each pattern starts with a literal, which keeps a search through a large file fast.
CONTENT_PATTERNS = (
    # A header alone, as a manual may quote it, is not a key.
    (
        rb"PRIVATE KEY(?: BLOCK)?-----?(?:(?!-----)[\s\S]){0,400}?[A-Za-z0-9+/]{16}(?:(?!-----)[\s\S])*+-----END",
        PRIVATE_KEY,
    ),
    (rb"---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----", PRIVATE_KEY),
    (rb"PuTTY-User-Key-File-\d: ", PRIVATE_KEY),
    (rb"AGE-SECRET-KEY-1[0-9A-Z]{58}", PRIVATE_KEY),
    (rb"# (?:Netscape )?HTTP Cookie File", COOKIES),
    # A line of such a file, which may have no header: the subdomain flag, the path, the secure flag and the expiry.
    (rb"\t(?:TRUE|FALSE)\t/\S*\t(?:TRUE|FALSE)\t\d+\t", COOKIES),
    (rb"#LWP-Cookies-", COOKIES),
    (rb"aws_secret_access_key[ \t]*=[ \t]*[\w/+]{40}", CREDENTIALS),
    (rb"gh[pousr]_[A-Za-z0-9]{36}", CREDENTIALS),
    (rb"github_pat_\w{60}", CREDENTIALS),
    (rb"glpat-[\w-]{20}", CREDENTIALS),
    (rb"xox[abpr]-\d{8,}-[\w-]{20}", CREDENTIALS),
    (rb"sk-(?:ant|proj)-[\w-]{40}", CREDENTIALS),
    (rb"pypi-AgE[\w-]{50}", CREDENTIALS),
)
DER_SEQUENCE = rb"\x30(?:[\x00-\x7f]|\x81.|\x82..)"
# Patterns for the first bytes of a file.
MAGIC_PATTERNS = (
    # PKCS #8, PKCS #1, SEC 1 and PKCS #12 each start with a version number.
    (DER_SEQUENCE + rb"\x02\x01(?:\x00\x30.\x06|\x00\x02[\x81\x82]|\x01\x04[\x20-\x42]|\x03\x30)", PRIVATE_KEY),
    # Encrypted PKCS #8 starts with the identifier of a PKCS #5 algorithm.
    (DER_SEQUENCE * 2 + rb"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x05", PRIVATE_KEY),
    # An OpenPGP secret key packet of version 4, with its creation time and algorithm.
    (rb"(?:\x94.|\x95..)\x04....[\x01\x11\x13\x16\x1b]", PRIVATE_KEY),
    (rb"\xfe\xed\xfe\xed\0\0\0[\x01\x02]", PRIVATE_KEY),
    # The header of the logins that a browser or a password manager exports as CSV.
    (rb'(?i:(?=[^\n]{0,200}(?:url|uri)"?,)[^\n]{0,200}username"?,"?(?:login_)?password"?[,\r\n])', LOGINS),
    (rb"GnomeKeyring\n\r\0|KWALLET\n\r\0|\x03\xd9\xa2\x9a", KEYRING),
)
# Names in the schema of a SQLite database.
SCHEMA_NAMES = {
    b"moz_cookies": COOKIES,
    b"encrypted_value BLOB": COOKIES,
    b"moz_logins": LOGINS,
    b"password_value BLOB": LOGINS,
    b"nssPrivate": LOGINS,
}
# These tables share a database with a browser's settings, so they count only if they have a row.
TOKEN_TABLES = ("token_service", "credit_cards")
MAX_ARCHIVE_DEPTH = 3


@cache
def compile_globs(globs: str) -> re.Pattern[str]:
    """Return a pattern that matches each path that ends in one of the space-separated `globs`."""
    patterns = [glob.translate(f"**/{each}", recursive=True, include_hidden=True) for each in globs.split()]
    return re.compile("|".join(patterns))


def matches_globs(path: str, globs: str) -> bool:
    """Whether `path`, or the file of which it is a backup, matches one of `globs` in any letter case."""
    pattern = compile_globs(globs)
    return bool(pattern.match(path.lower()) or pattern.match(BACKUP_SUFFIX.sub("", path.lower())))


def classify_path(path: str) -> str | None:
    """Return why the file at `path` is a sign-in file whatever it contains, or None."""
    if matches_globs(path, PUBLIC_GLOBS):
        return None
    return next((reason for reason, globs in GLOBS_BY_REASON.items() if matches_globs(path, globs)), None)


def classify_database(data: bytes) -> str | None:
    """Return why the SQLite database `data` is a sign-in file, or None."""
    for name, reason in SCHEMA_NAMES.items():
        if name in data:
            return reason
    if any(name.encode() in data for name in TOKEN_TABLES):
        view = view_of(Source("database", data, WHOLE))["view"]
        tables = view["tables"] if view else {}
        if "token_service" in tables and any(tables[name].get("rows") for name in TOKEN_TABLES if name in tables):
            return CREDENTIALS
    return None


def read_members(data: bytes) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each readable member of a zip or tar archive, and nothing for other `data`."""
    if data.startswith(ZIP_MAGIC):
        with suppress(Unreadable):
            archive = Archive(data, WHOLE)
            for member in archive.files:
                try:
                    yield member.filename, archive.read(member)
                except Unreadable:
                    yield member.filename, b""
    elif data[257:262] == b"ustar" or data.startswith((b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")):
        errors = (tarfile.TarError, OSError, EOFError, lzma.LZMAError, zlib.error)
        with suppress(*errors), tarfile.open(fileobj=io.BytesIO(data)) as tar:
            for entry in tar:
                if entry.offset_data + entry.size > WHOLE.archive_bytes:
                    return
                if entry.isfile() and (stream := tar.extractfile(entry)):
                    yield entry.name, stream.read()


def classify_content(path: str, data: bytes, depth: int = 0) -> str | None:
    """Return why `data`, the content of `path`, is a sign-in file, or None. `depth` counts the enclosing archives."""
    with suppress(Unreadable):
        data = unpacked(data, WHOLE)
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = data.decode("utf-16", "replace").encode()
    if data.startswith(SQLITE_MAGIC) and (reason := classify_database(data)):
        return reason
    for pattern, reason in MAGIC_PATTERNS:
        if re.match(pattern, data, re.DOTALL):
            return reason
    for pattern, reason in CONTENT_PATTERNS:
        if re.search(pattern, data):
            return reason
    if matches_globs(path, SETTINGS_GLOBS) and PASSWORD_SETTING.search(data):
        return CREDENTIALS
    for name, content in read_members(data) if depth < MAX_ARCHIVE_DEPTH else ():
        if classify_path(name) or classify_content(name, content, depth + 1):
            return f"its member {name} is a sign-in file"
    return None


def classify_file(path: str, versions: Iterable[bytes]) -> str | None:
    """Return why `path` is a sign-in file in any of its `versions`, or None if it is not one."""
    if reason := classify_path(path):
        return reason
    return next(filter(None, (classify_content(path, data) for data in set(versions))), None)
