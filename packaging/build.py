"""Builds the installers into dist/: `python packaging/build.py windows|macos|linux`.

Each is built on its own system; Windows can also be built on Linux, through Wine. docs/installing.md has the details.
"""

import argparse
import os
import platform
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
DIST = ROOT / "dist"
VERSION = runpy.run_path(str(ROOT / "seqdesk" / "__init__.py"))["__version__"]
THIS_SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")
WINE_PYTHON = HERE / "windows" / "wine-python"


def run(*command: object, cwd: Path = ROOT) -> None:
    subprocess.run([str(word) for word in command], check=True, cwd=cwd)


def pinned_python(target: str, work: Path) -> Path:
    """A Python for the target that has SeqDesk and the pinned libraries, and nothing else."""
    if target != THIS_SYSTEM:
        run(WINE_PYTHON, "setup")
        return WINE_PYTHON
    run(sys.executable, "-m", "venv", "--clear", work / "env")
    python = work / "env" / ("Scripts/python.exe" if target == "windows" else "bin/python")
    run(python, "-m", "pip", "install", "--quiet", "-c", "constraints.txt", ".[freeze]")
    return python


def freeze(python: Path, work: Path) -> Path:
    spec = os.path.relpath(HERE / "seqdesk.spec", work)
    options = ["--noconfirm", "--log-level", "WARN", "--workpath", "parts", "--distpath", "frozen"]
    run(python, "-m", "PyInstaller", *options, spec, cwd=work)
    shutil.copy(ROOT / "LICENSE", work / "frozen" / "SeqDesk" / "LICENSE.txt")
    return work / "frozen" / "SeqDesk"


def finish_windows(bundle: Path, work: Path) -> None:
    installer = DIST / f"SeqDesk-{VERSION}-windows-setup.exe"
    sign_windows(*bundle.glob("*.exe"))
    names = {"VERSION": VERSION, "BUNDLE": bundle, "ICON": work / "parts/seqdesk/seqdesk.ico", "OUTPUT": installer}
    run("makensis", "-V2", *(f"-D{name}={value}" for name, value in names.items()), HERE / "windows" / "setup.nsi")
    sign_windows(installer)
    shutil.make_archive(str(DIST / f"SeqDesk-{VERSION}-windows-portable"), "zip", bundle.parent, bundle.name)


def sign_windows(*programs: Path) -> None:
    if thumbprint := os.environ.get("WINDOWS_CERTIFICATE_THUMBPRINT"):
        stamp = ["/tr", "http://timestamp.digicert.com", "/td", "sha256"]
        run("signtool", "sign", "/sha1", thumbprint, "/fd", "sha256", *stamp, *programs)


def finish_macos(bundle: Path, work: Path) -> None:
    image, contents = DIST / f"SeqDesk-{VERSION}-macos-{platform.machine()}.dmg", work / "image"
    shutil.rmtree(contents, ignore_errors=True)
    run("ditto", bundle.with_suffix(".app"), contents / "SeqDesk.app")
    (contents / "Applications").symlink_to("/Applications")
    run("hdiutil", "create", "-volname", "SeqDesk", "-srcfolder", contents, "-format", "ULMO", "-ov", image)
    if identity := os.environ.get("MACOS_SIGNING_IDENTITY"):
        run("codesign", "--sign", identity, "--timestamp", image)
    if profile := os.environ.get("MACOS_NOTARY_PROFILE"):
        run("xcrun", "notarytool", "submit", image, "--keychain-profile", profile, "--wait")
        run("xcrun", "stapler", "staple", image)


def finish_linux(bundle: Path, _work: Path) -> None:
    shutil.make_archive(
        str(DIST / f"SeqDesk-{VERSION}-linux-{platform.machine()}"), "gztar", bundle.parent, bundle.name
    )


FINISHERS = {"windows": finish_windows, "macos": finish_macos, "linux": finish_linux}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=FINISHERS)
    parser.add_argument("--freeze-only", action="store_true", help="stop at the folder in build/TARGET/frozen")
    arguments = parser.parse_args()
    if arguments.target != THIS_SYSTEM and (arguments.target, THIS_SYSTEM) != ("windows", "linux"):
        parser.error(f"{arguments.target} cannot be built on {THIS_SYSTEM}")
    work = ROOT / "build" / arguments.target
    work.mkdir(parents=True, exist_ok=True)
    DIST.mkdir(exist_ok=True)
    bundle = freeze(pinned_python(arguments.target, work), work)
    if not arguments.freeze_only:
        FINISHERS[arguments.target](bundle, work)


if __name__ == "__main__":
    main()
