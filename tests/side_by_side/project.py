"""What a script did to the project's files, and the way back."""

import functools
import hashlib
import io
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import openpyxl
from PIL import Image

from support.home import Json

# Each program explains a table of contents in its own words.
CONTENTS_PROSE = re.compile(r"(?<=\.md\)\n).*?(?=## Contents)", re.DOTALL)


class Project:
    def __init__(self, folder: Path, sample: Path) -> None:
        self.folder, self.sample = folder, sample
        self.restore()
        self._at_first = self._parts()

    def restore(self) -> None:
        for path in sorted(self.folder.rglob("*"), reverse=True):
            is_new = not (self.sample / path.relative_to(self.folder)).exists()
            if path.is_symlink() or (is_new and path.is_file()):
                path.unlink()
            elif is_new:
                path.rmdir()
        # Files are overwritten in place, since OneTool keeps a database open.
        shutil.copytree(self.sample, self.folder, symlinks=True, dirs_exist_ok=True)

    def changes(self) -> Json:
        now = self._parts()
        removed = {name: "<removed>" for name in self._at_first if name not in now}
        return removed | {name: part for name, part in now.items() if self._at_first.get(name) != part}

    def _parts(self) -> Json:
        return {
            f"./{path.relative_to(self.folder)}{place}": content
            for path in sorted(self.folder.rglob("*"))
            for place, content in _parts_of(path)
        }


def _parts_of(path: Path) -> Iterator[tuple[str, object]]:
    """What a file means, where its bytes depend on the library that wrote it."""
    if path.is_symlink():
        yield "", f"<link to {path.readlink()}>"
    elif path.is_dir():
        yield "", "<folder>"
    elif path.suffix == ".xlsx":
        yield from _workbook(path.read_bytes())
    elif path.suffix == ".db":
        with closing(sqlite3.connect(path)) as database:
            yield "", list(database.iterdump())
    elif path.name == "SKILL.md":
        yield "", "<a skill>"
    elif path.name.endswith(".toc.md"):
        yield "", CONTENTS_PROSE.sub("", path.read_text(), count=1)
    elif path.suffix == ".png":
        with Image.open(path) as picture:
            yield "", f"<picture {picture.size} {_digest(picture.convert('RGB').tobytes())}>"
    elif b"\0" in (content := path.read_bytes()):
        yield "", f"<bytes {_digest(content)}>"
    else:
        yield "", content.decode(errors="backslashreplace")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:8]


@functools.cache
def _workbook(content: bytes) -> list[tuple[str, object]]:
    return list(_parts_of_book(openpyxl.load_workbook(io.BytesIO(content))))


def _parts_of_book(book: openpyxl.Workbook) -> Iterator[tuple[str, object]]:
    yield " sheets", [f"{sheet.title} {sheet.sheet_state}" for sheet in book]
    yield " active", book.active.title
    for name, definition in book.defined_names.items():
        yield f" name {name}", definition.attr_text
    for sheet in book:
        if merged := sorted(map(str, sheet.merged_cells.ranges)):
            yield f" {sheet.title} merged", merged
        for table in sheet.tables.values():
            yield f" table {table.name}", [sheet.title, table.ref, *table.column_names]
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.value is not None):
            link = f" to {cell.hyperlink.target}" if cell.hyperlink else ""
            yield f" {sheet.title}!{cell.coordinate}", f"{cell.data_type} {cell.value}{link}"
