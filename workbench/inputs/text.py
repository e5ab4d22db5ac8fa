"""Reads the user's files: programs, manifests and data."""

from io import IncrementalNewlineDecoder
from pathlib import Path

from charset_normalizer import from_bytes

from workbench.errors import InputError

MAX_FILE_BYTES = 2**30

_NOT_TEXT = {
    (b"CDOo",): "a WinBUGS compound document (.odc). Open it in WinBUGS or OpenBUGS and save it as plain text (.txt).",
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): (
        "a spreadsheet (.xlsx, .xls, .ods), a Word document or a ZIP archive. "
        "Save a sheet as CSV and a document as plain text, or unpack the archive."
    ),
    (b"%PDF-", b"{\\rtf"): "a PDF or rich-text document. Copy its contents into a plain text file.",
}


def read_text(path: Path | str) -> str:
    """A file's text, from UTF-8, UTF-16 or Windows-1252, with every line ending in a bare newline."""
    return decode(read_bytes(path), Path(path).name)


def read_bytes(path: Path | str) -> bytes:
    """A file's contents, if it can be read and is within the size limit."""
    path = Path(path)
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder, not a file.")
        if path.stat().st_size <= MAX_FILE_BYTES:
            with path.open("rb") as file:
                content = file.read(MAX_FILE_BYTES + 1)  # a pipe reports no size
            if len(content) <= MAX_FILE_BYTES:
                return content
    except FileNotFoundError:
        raise InputError(f"{path} does not exist.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES / 2**30:g} GiB for one file.")


def decode(content: bytes, filename: str) -> str:
    """The text in a file's contents."""
    for signatures, what in _NOT_TEXT.items():
        if content.startswith(signatures):
            raise InputError(f"{filename} is not plain text: it is {what}")
    # The library scores how much a sample looks like prose, which programs and data do not. With a sample of one
    # character there is nothing to score, and it takes the first encoding in which the whole file is valid.
    match = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        threshold=float("inf"),
        chunk_size=1,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{filename} is binary, or text in an unknown encoding. Save it as plain text in UTF-8.")
    return IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
