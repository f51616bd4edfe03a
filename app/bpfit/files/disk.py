"""Reading and writing whole files, with failures explained and no file ever left half written."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from bpfit.core.errors import InputError
from bpfit.i18n import _

Content: TypeAlias = str | bytes | Callable[[], Iterable[bytes]]
"""Text, bytes, or a maker of pieces for what is too big to build at once."""


@contextmanager
def _explained(message: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(message.format(path=path, reason=error.strerror or error)) from error


def user_path(path: str | os.PathLike[str]) -> Path:
    """A path as typed, where ~ is the home folder. Neither Python nor Windows' shells expand that."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises on a name such as ~lock.csv


def read_bytes(path: Path, limit: int) -> bytes:
    with _explained(_("Cannot read {path}: {reason}"), path), path.open("rb") as file:
        # Asking for the size first refuses a big file at once; a pipe has no size, so it is cut off instead.
        size = os.fstat(file.fileno()).st_size
        if size <= limit and len(content := file.read(size or limit + 1)) <= limit:
            return content
    raise InputError(_("{name} is larger than the limit of {size:,} MB").format(name=path.name, size=limit // 10**6))


def write_files(folder: Path, files: Mapping[str, Content]) -> None:
    """Write every file beside its place, and only then move them all in. A failure leaves the old ones."""
    drafts: dict[Path, Path] = {}
    try:
        with _explained(_("Cannot write to {path}: {reason}"), folder):
            folder.mkdir(parents=True, exist_ok=True)
            for name, content in files.items():
                path = (folder / name).resolve()
                drafts[path] = draft = path.with_name(f".bpfit-{secrets.token_hex(4)}.tmp")
                with draft.open("xb") as file:
                    content = content.encode() if isinstance(content, str) else content
                    file.writelines([content] if isinstance(content, bytes) else content())
                    file.flush()
                    os.fsync(file.fileno())
                with suppress(FileNotFoundError):
                    shutil.copymode(path, draft)
        for path, draft in drafts.items():
            with _explained(_("Cannot write to {path}: {reason}"), path):
                draft.replace(path)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def write_file(path: Path, content: Content) -> None:
    write_files(path.parent, {path.name: content})


def existing(folder: Path, names: Iterable[str]) -> list[str]:
    with _explained(_("Cannot write to {path}: {reason}"), folder):
        return [name for name in names if (folder / name).exists()]


def refuse_to_replace(folder: Path, names: Iterable[str]) -> None:
    if taken := existing(folder, names):
        problem = _("{folder} already holds {names}; choose another folder, or add --force (in Python, force=True)")
        raise InputError(problem.format(folder=folder, names=", ".join(taken)))
