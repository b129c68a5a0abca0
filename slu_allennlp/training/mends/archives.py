"""Archives are written whole, and opening one neither writes outside its folder nor runs code."""

import json
import shutil
import sys
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from allennlp.commands import train
from allennlp.common import Params, Registrable
from allennlp.common.checks import ConfigurationError
from allennlp.models import archival

from slu_allennlp.core.errors import SluError
from slu_allennlp.models.base import RECORD
from slu_allennlp.training.files import replacing
from slu_allennlp.training.record import write_record

MAX_UNPACKED_BYTES = 32 << 30

_archive_model = archival.archive_model
_resolve_class_name = Registrable.resolve_class_name.__func__


def archive_whole(
    serialization_dir: str, weights: str = "best.th", include_in_archive: list | None = None
) -> str:
    write_record(Path(serialization_dir))
    target = Path(serialization_dir, "model.tar.gz")
    with replacing(target) as scratch:
        _archive_model(serialization_dir, weights, scratch, [RECORD, *(include_in_archive or [])])
    print(f"saved {target}")
    return str(target)


@contextmanager
def extracted_archive(path: str, cleanup: bool = True) -> Iterator[str]:
    folder, unpacked = tempfile.mkdtemp(), 0

    def plain_files(member: tarfile.TarInfo, destination: str) -> tarfile.TarInfo | None:
        nonlocal unpacked
        unpacked += max(member.size, 1 << 20)  # The floor also bounds the number of files.
        if unpacked > MAX_UNPACKED_BYTES:
            raise tarfile.TarError(f"it unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB")
        if not (member.isfile() or member.isdir()):
            raise tarfile.TarError(f"{member.name!r} is a link or a device")
        return tarfile.data_filter(member, destination)

    try:
        with tarfile.open(path, "r:gz") as archive:
            archive.extractall(folder, filter=plain_files)
    except (tarfile.TarError, EOFError, zlib.error, OSError) as error:
        shutil.rmtree(folder)
        raise SluError(f"{path} is not a usable model archive: {error}") from error
    try:
        yield folder
    finally:
        if cleanup:
            shutil.rmtree(folder)


class ArchivedParams(Params):
    @classmethod
    def from_file(cls, path: str, *args: Any, **kwargs: Any) -> Params:
        """AllenNLP evaluates the file as jsonnet, which can read files and the environment."""
        try:
            config = json.loads(Path(path).read_bytes())
        except (ValueError, FileNotFoundError) as error:
            raise SluError(f"the model has no config.json of plain JSON: {error}") from error
        for switch in ("trust_remote_code", "allow_all_kernels"):
            if switch in repr(config):
                raise SluError(f"the model's config sets {switch}, which runs outside code")
        return Params.from_file(path, *args, **kwargs)


def resolve_class_name(cls: type[Registrable], name: str) -> tuple[type, str | None]:
    """AllenNLP imports and calls any dotted `type`, so an archive could name `subprocess.run`."""
    if "." in name and name not in Registrable._registry[cls]:
        module, _, class_name = name.rpartition(".")
        found = vars(sys.modules[module]).get(class_name) if module in sys.modules else None
        if not (isinstance(found, type) and issubclass(found, cls)):
            raise ConfigurationError(
                f"'{name}' is not a {cls.__name__} of a package given to --include-package"
            )
    return _resolve_class_name(cls, name)


train.archive_model = archive_whole
archival.extracted_archive = extracted_archive
archival.Params = ArchivedParams
Registrable.resolve_class_name = classmethod(resolve_class_name)
