"""Write into a folder of the user's: one writer at a time, each file whole or not at all, and only our own files."""

import contextlib
import errno
import json
import os
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from workbench.errors import InputError

FORMAT = 1
PRIVATE = ".workbench"
"""The subfolder of things that matter only to the next run in this folder."""
_INDEX = "run.json"
_STOPPED_BYTES = 200


class Folder:
    """A run's folder, for reading."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def at(self, name: str) -> Path:
        """Where a file lies. Names may come from the folder's own files, so none may lead out of it."""
        path = self.path / name
        if not path.parent.resolve().is_relative_to(self.path.resolve()) or ".." in PurePosixPath(name).parts:
            raise InputError(f"{path} lies outside the run's folder.")
        return path

    def read_json(self, name: str) -> Any:
        """A file's contents, or None if there is no such file."""
        try:
            return json.loads(self.at(name).read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValueError, RecursionError) as error:
            raise InputError(f"{self.path / name} is damaged: {error}") from None

    def models(self) -> dict[str, str | None]:
        """The models that were asked for, each with the reason why it could not be run, if it could not."""
        index = self.read_json(_INDEX)
        if not isinstance(index, dict) or not isinstance(index.get("format"), int):
            raise InputError(f"{self.path} is not a run's folder: it has no {_INDEX} that the workbench wrote.")
        if index["format"] > FORMAT:
            raise InputError(
                f"{self.path} was stored in format {index['format']}, and this version of the workbench reads "
                f"format {FORMAT}. Upgrade the workbench to open it."
            )
        if not isinstance(index.get("models"), dict):
            raise InputError(f"{self.path / _INDEX} is damaged: it lists no models.")
        return index["models"]

    def why_unfinished(self) -> str:
        """Why work that was planned has left no result."""
        with contextlib.suppress(OSError):
            if reason := self.at(f"{PRIVATE}/stopped").read_text(errors="replace").strip():
                return reason
        return "The run was killed, or is still going."


class WritableFolder(Folder):
    """A run's folder whose lock is held. A ledger lists the files that are ours to replace."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._ledger = self.at(f"{PRIVATE}/ledger")
        self._ours = set(self._ledger.read_text(encoding="utf-8").split("\n")) if self._ledger.exists() else set()
        self._guard = threading.RLock()

    def require_free(self, names: Iterable[str]) -> None:
        """Refuse if any of these files or folders exists and is not ours."""
        for name in names:
            with self._guard:
                ours = name in self._ours or any(own.startswith(f"{name}/") for own in self._ours)
            if not ours and os.path.lexists(self.at(name)):
                raise InputError(
                    f"{self.path / name} exists and was not written by the workbench. Move it, or choose another --out."
                )

    def write(self, name: str, contents: bytes) -> None:
        with self.opened(name) as file:
            file.write(contents)

    @contextlib.contextmanager
    def opened(self, name: str) -> Iterator[BinaryIO]:
        """A file to write, which takes its name only when it is whole."""
        partial = self.at(f"{PRIVATE}/partial-{threading.get_ident()}")
        try:
            with _explained(self.path):
                self._claim(name)
                path = self.at(name)
                path.parent.mkdir(parents=True, exist_ok=True)
                with partial.open("wb") as file:
                    yield file
                partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    def write_json(self, name: str, value: Any) -> None:
        self.write(name, json.dumps(value, allow_nan=False, ensure_ascii=False, separators=(",", ":")).encode())

    def remove(self, names: Iterable[str]) -> None:
        """Delete those of these files that are ours."""
        for name in list(names):
            if name in self._ours or name.startswith(f"{PRIVATE}/"):
                self.at(name).unlink(missing_ok=True)
                self._disown(name)

    def list_models(self, models: dict[str, str | None]) -> None:
        """Add to the folder's models, or change why they could not be run."""
        with self._guard:
            known = self.models() if self.at(_INDEX).exists() else {}
            self.write_json(_INDEX, {"format": FORMAT, "models": {**known, **models}})

    def note_stop(self, reason: str = "") -> None:
        """Record why the run is ending early. The file is overwritten in place, which works on a full disk."""
        with contextlib.suppress(OSError):
            file = os.open(self.at(f"{PRIVATE}/stopped"), os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o666)
            with os.fdopen(file, "wb") as stream:
                stream.write(reason.encode()[:_STOPPED_BYTES].ljust(_STOPPED_BYTES))

    def _claim(self, name: str) -> None:
        with self._guard:
            if name not in self._ours and not name.startswith(f"{PRIVATE}/"):
                self.require_free([name])
                with self._ledger.open("a", encoding="utf-8") as ledger:
                    ledger.write(f"\n{name}")
                self._ours.add(name)

    def _disown(self, name: str) -> None:
        """A file of this name that appears later is the user's."""
        with self._guard:
            if name in self._ours:
                self._ours.remove(name)
                self.write(f"{PRIVATE}/ledger", "\n".join(sorted(self._ours)).encode())


class DiskFull(InputError):
    """There is no room for the run's files."""


@contextlib.contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise DiskFull(
                f"The disk that holds {path} is full. Make room and repeat the command: finished chains are kept."
            ) from None
        raise InputError(f"Cannot write to {path}: {error.strerror or error}.") from None


@contextlib.contextmanager
def writing(path: Path) -> Iterator[WritableFolder]:
    """Create a run's folder if need be, and hold it. The lock dies with the process."""
    lock = FileLock(path / PRIVATE / "lock", thread_local=False)
    with _explained(path):
        (path / PRIVATE).mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise InputError(f"Another run is writing to {path}. Wait for it, or choose another --out.") from None
    try:
        with _explained(path):
            folder = WritableFolder(path)
            for leftover in (path / PRIVATE).glob("partial-*"):
                leftover.unlink()
        yield folder
    finally:
        lock.release()
