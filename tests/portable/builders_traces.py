"""Fails if a shipped program holds the builder's environment or home folder.

Usage: python builders_traces.py FOLDER_OF_THE_PROGRAMS
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

# scripts/lib/common.sh sets this for every build.
MARKER = "only-the-builder-knows-this"
SUFFIX = ".exe" if os.name == "nt" else ""


def traces_in(content: bytes, texts: list[str]) -> list[str]:
    return [text for text in texts if any(text.encode(form) in content for form in ("utf-8", "utf-16-le"))]


def unpacked_interpreter(pegboard: Path) -> bytes:
    """It is compressed inside the program, and its memory is that of a Python that ran during the build."""
    with tempfile.TemporaryDirectory() as home:
        env = {**os.environ, "PEGBOARD_HOME": home, "PEGBOARD_KEYCHAIN": "off"}
        try:
            subprocess.run([pegboard, "run", "1"], env=env, check=True, stdout=subprocess.DEVNULL)
        finally:
            subprocess.run([pegboard, "stop"], env=env, check=True, stdout=subprocess.DEVNULL)
        (file,) = Path(home).rglob("*.cwasm")
        return file.read_bytes()


def main(folder: Path) -> None:
    shipped = {name: (folder / f"{name}{SUFFIX}").read_bytes() for name in ("pegboard", "pegboard-app")}
    shipped["the interpreter"] = unpacked_interpreter(folder / f"pegboard{SUFFIX}")
    texts = [MARKER, f"{Path.home()}{os.sep}"]
    found = [
        f"{name} holds {text}" for name, content in shipped.items() for text in traces_in(content, texts)
    ]
    if found:
        sys.exit("\n".join([*found, "Build with scripts/package, with RUSTFLAGS unset."]))
    print("None was found.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
