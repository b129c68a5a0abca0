"""Writing files so that a failure leaves nothing behind and nothing is overwritten unasked."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from slu_allennlp.core.errors import SluError


@contextmanager
def staged(target: Path, files: Sequence[Path], force: bool) -> Iterator[Path]:
    """A scratch path whose contents become `target` once the block succeeds.

    `files` are all that may be written: `target` itself, or files under it. One that is not
    written is removed, so that an old `label` cannot pair up with a new `seq.in`.
    """
    for file in files:
        if file.is_dir():
            raise SluError(f"{file} is a folder; give the name of a file to write")
        if blocking := [parent for parent in file.parents if parent.is_file()]:
            raise SluError(f"{blocking[0]} is a file, where a folder is needed")
        if os.path.lexists(file) and not force:
            raise SluError(f"{file} exists; add --force to replace it")
    # On the same file system as the target, so that a rename is all that remains to do.
    nearest = next(path for path in (target, *target.absolute().parents) if path.is_dir())
    with tempfile.TemporaryDirectory(dir=nearest, prefix=".slu-") as scratch:
        draft = Path(scratch, "draft")
        yield draft
        for file in files:
            written = draft / file.relative_to(target)
            if written.exists():
                file.parent.mkdir(parents=True, exist_ok=True)
                written.replace(file)
            else:
                file.unlink(missing_ok=True)
