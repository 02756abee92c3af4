"""Sets SeqDesk up beside this file, once, and runs it.

python3 start.py [ARGUMENTS]         the window, or any seqdesk command
python3 start.py test [ARGUMENTS]    the tests
python3 start.py setup               only the set-up
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
DEBIAN_PACKAGES = """
    fonts-dejavu-core fonts-liberation g++ libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0 libx11-xcb1
    libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0
    libxcb-sync1 libxcb-util1 libxcb-xfixes0 libxcb-xkb1 libxkbcommon-x11-0 libxkbcommon0
"""


def install_system_packages() -> None:
    """Qt's libraries, the font of the figures, a compiler for hmmlearn, and what Debian keeps apart from its Python."""
    if not shutil.which("apt-get"):
        return
    wanted = DEBIAN_PACKAGES.split()
    if sys.base_prefix == "/usr":
        wanted += [f"python3.{sys.version_info.minor}-{part}" for part in ("dev", "venv")]
    listing = ["dpkg-query", "-W", "-f", "${db:Status-Status} ${Package} ${Provides}\n"]
    lines = subprocess.run(listing, capture_output=True, text=True, check=True).stdout.replace(",", " ").splitlines()
    present = {name for line in lines if line.startswith("installed ") for name in line.split()}
    if missing := [name for name in wanted if name not in present]:
        print("Installing system packages:", *missing, file=sys.stderr)
        apt = [*(["sudo"] if os.geteuid() else []), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        subprocess.run([*apt, "update"], check=True, stdout=sys.stderr)
        subprocess.run([*apt, "install", "-y", "--no-install-recommends", *missing], check=True, stdout=sys.stderr)


def set_up() -> None:
    wanted = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")))
    record = ENVIRONMENT / "installed.txt"
    if record.exists() and record.read_text() == f"{wanted.hexdigest()} {ROOT}":
        return
    install_system_packages()
    print("Installing SeqDesk's libraries; this happens once.", file=sys.stderr)
    subprocess.run([sys.executable, "-m", "venv", "--clear", ENVIRONMENT], check=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "-c", "constraints.txt", "-e", ".[test]"], check=True, cwd=ROOT, stdout=sys.stderr)
    record.write_text(f"{wanted.hexdigest()} {ROOT}")


def main(words: list) -> int:
    if sys.version_info < (3, 14):
        sys.exit(f"SeqDesk needs Python 3.14 or later; this is {sys.version.split()[0]}.")
    try:
        set_up()
    except subprocess.CalledProcessError:
        sys.exit("The set-up failed; the lines above say why.")
    if words == ["setup"]:
        return 0
    if words[:1] == ["test"]:
        os.environ["PYTHONUTF8"] = "1"  # the tests read and write text the same way on every system
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", "--dist", "loadfile", *words[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "seqdesk", *words])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
