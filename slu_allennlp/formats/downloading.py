"""Fetching a public data set, whole and verified or not at all."""

import hashlib
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from slu_allennlp.core.errors import SluError
from slu_allennlp.formats.public_sets import BASE_URL, PUBLIC_SETS, SPLIT_CREDIT
from slu_allennlp.formats.staging import staged

CREDIT_FILE = "SOURCE.txt"
MAX_FILE_BYTES = 10_000_000  # A longer answer is cut short, and so fails its checksum.
TIMEOUT_SECONDS = 30


def credit(name: str) -> str:
    return f"{PUBLIC_SETS[name].credit}\n{SPLIT_CREDIT}\n"


def download(name: str, folder: Path, base_url: str = BASE_URL, force: bool = False) -> int:
    """Fetches the files that `folder` does not already hold intact, and returns how many."""
    if not base_url.startswith(("https://", "http://")):
        raise SluError(f"the base URL must start with https:// or http://, unlike {base_url!r}")
    wanted = {
        file: digest
        for file, digest in PUBLIC_SETS[name].sha256.items()
        if not (folder / file).is_file() or _sha256((folder / file).read_bytes()) != digest
    }
    notes = [] if (folder / CREDIT_FILE).exists() and not force else [CREDIT_FILE]
    with staged(folder, [folder / file for file in (*wanted, *notes)], force) as draft:
        draft.mkdir()
        (draft / CREDIT_FILE).write_text(credit(name), encoding="utf-8")
        for file, digest in wanted.items():
            (draft / file).parent.mkdir(exist_ok=True)
            (draft / file).write_bytes(_fetch(f"{base_url.rstrip('/')}/{name}/{file}", digest))
    return len(wanted)


def _fetch(url: str, digest: str) -> bytes:
    try:
        with urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            content = response.read(MAX_FILE_BYTES)
    except (OSError, HTTPException, ValueError) as error:
        advice = "check the connection, or give a mirror with --base-url"
        raise SluError(f"could not fetch {url}: {error}; {advice}") from None
    if _sha256(content) != digest:
        raise SluError(f"{url} is not the published file: its SHA-256 differs; nothing was written")
    return content


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
