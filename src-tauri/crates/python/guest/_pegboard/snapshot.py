"""Prepares the interpreter during the build, while it can still read the standard library's files."""

import builtins
import gc
import importlib
import os
import sys

# The build script reads what is written here.
EXPORT_FOLDER = "/1"
STANDARD_LIBRARY = "/python"

# These are ready in every instance. Others are loaded from the host, which takes milliseconds.
COMMON_MODULES = """
    _strptime array ast asyncio base64 bisect calendar collections.abc contextlib copy csv dataclasses
    datetime decimal difflib encodings.ascii encodings.cp1252 encodings.latin_1 encodings.unicode_escape
    encodings.utf_8_sig encodings.utf_16 enum fnmatch fractions functools hashlib heapq html.parser itertools
    json math operator pathlib pprint random re statistics string struct textwrap tomllib traceback typing
    unicodedata urllib.parse uuid xml.etree.ElementTree yaml zoneinfo
""".split()

# `site` adds these for a terminal. Without them, `help` can be the name of a tool.
TERMINAL_BUILTINS = ["copyright", "credits", "exit", "help", "license", "quit"]

SMALLEST_BLOCK_BYTES = 16
WIDEST_FILLED_GAP_BYTES = 16 << 10
# About 20,000 are needed.
MAX_FILLERS = 50_000

_fillers: list[object] = [None] * MAX_FILLERS


def prepare() -> None:
    sys.dont_write_bytecode = True
    for name in TERMINAL_BUILTINS:
        vars(builtins).pop(name, None)
    _export_text("version.txt", sys.version.split()[0])
    _export_builtin_names()
    _export_standard_library()

    # `zoneinfo` needs this one, which asks for the working folder as it is imported.
    importlib.import_module("sysconfig")

    # Some modules keep their own reference to `open` or `time.localtime`, so those are replaced first.
    from _pegboard import error_numbers, local_time, no_system

    error_numbers.install()
    no_system.refuse_files()
    local_time.install()
    for name in COMMON_MODULES:
        importlib.import_module(name)

    from _pegboard import event_loop, library, output, results

    no_system.refuse_programs_network_and_threads()
    event_loop.install()
    library.mend_modules()
    results.install()
    output.hide_warnings()


def seal() -> None:
    """The last step before the memory is saved."""
    from _pegboard import library, local_time, output

    library.import_from_host()
    local_time.forget_zone_of_build()
    output.install()
    gc.collect()
    # A collection writes to each object that it visits, which would copy the pages that instances share.
    gc.freeze()
    _fill_gaps()


def _fill_gaps() -> None:
    """A script's objects would go into the heap's scattered gaps, and each would copy a shared page."""
    in_a_row = 0
    last = 0
    # The allocator takes the smallest gap first, so after a long row of neighbours only wide ones remain.
    for index in range(len(_fillers)):
        _fillers[index] = object()
        address = id(_fillers[index])
        in_a_row = in_a_row + 1 if address - last == SMALLEST_BLOCK_BYTES else 0
        last = address
        if in_a_row * SMALLEST_BLOCK_BYTES > WIDEST_FILLED_GAP_BYTES:
            break


def _export_builtin_names() -> None:
    names = [name for name in vars(builtins) if not name.startswith("__") or name == "__import__"]
    _export_text("builtins.txt", " ".join(names))


def _export_text(name: str, text: str) -> None:
    with open(f"{EXPORT_FOLDER}/{name}", "w") as file:
        file.write(text)


def _export_standard_library() -> None:
    for folder, _, files in os.walk(STANDARD_LIBRARY):
        os.makedirs(EXPORT_FOLDER + folder)
        for name in files:
            if name.endswith(".py"):
                _copy_file(f"{folder}/{name}", f"{EXPORT_FOLDER}{folder}/{name}")


def _copy_file(source: str, target: str) -> None:
    """Copies in small pieces, since a heap that has grown stays large in the snapshot."""
    with open(source, "rb") as reader, open(target, "wb") as writer:
        while piece := reader.read(1 << 15):
            writer.write(piece)
