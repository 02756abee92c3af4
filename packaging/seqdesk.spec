# The one PyInstaller recipe, for every platform. It freezes the installed seqdesk package.
import os
import re
import sys
from importlib import import_module
from pathlib import Path

from numba.core.dispatcher import Dispatcher
from PyInstaller.utils.hooks import collect_data_files, copy_metadata

import seqdesk

sys.path.append(SPECPATH)
from icons import write_icons

HERE, WORK, PACKAGE = Path(SPECPATH), Path(workpath), Path(seqdesk.__file__).parent
WINDOWS, MACOS = sys.platform == "win32", sys.platform == "darwin"
write_icons(PACKAGE / "resources" / "seqdesk.svg", WORK)
ICON = str(WORK / ("seqdesk.icns" if MACOS else "seqdesk.ico"))

sources = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if "example_data" not in path.parts
}
# numba keeps compiled code between starts only for functions whose source is on disk.
kernels = {
    value.py_func.__module__
    for name in sources
    if name.startswith(("seqdesk.core", "seqdesk.importing", "seqdesk.stats", "seqdesk.methods"))
    for value in vars(import_module(name)).values()
    if isinstance(value, Dispatcher)
}

UNUSED_MODULES = [
    *(f"PySide6.Qt{name}" for name in ("Network", "DBus", "Qml", "Quick", "Sql", "Xml", "PrintSupport", "UiTools")),
    *(f"pyarrow.{name}" for name in ("flight", "_flight", "_s3fs", "_gcsfs", "_azurefs", "_hdfs", "_orc", "tests")),
    *(f"pyarrow.{name}" for name in ("substrait", "_substrait", "_pyarrow_cpp_tests", "cuda")),
    *(("ssl", "_ssl") if WINDOWS or MACOS else ()),  # on Linux, pyarrow.parquet imports ssl
    *("tkinter", "sqlite3", "readline", "setuptools", "pkg_resources", "pyqtgraph.opengl"),
]
UNUSED_FILES = re.compile(
    r"""Qt6?(Network|Qml|Quick|Pdf|VirtualKeyboard|EglFS|EglFs)|opengl32sw|/translations/
    |^lib(gtk|gdk|atk|atspi|cairo|pango|epoxy|pixman|thai|datrie|krb5|k5crypto|gssapi)
    |/plugins/(tls|networkinformation|generic|egldeviceintegrations|xcbglintegrations|platformthemes/libqgtk)
    |/platforms/(lib)?q(vnc|eglfs|linuxfb|minimal|vkkhr|direct2d)|/imageformats/(lib)?q(gif|tga|tiff|wbmp|webp|pdf)
    |arrow_(python_)?(flight|s3|gcs|azure)|pyarrow/(include|includes|src|tests)/|\.(lib|pxd|pxi|pyx)$
    |sklearn/datasets/(data|descr|images|tests)/|\.dist-info/direct_url\.json""",
    re.VERBOSE,
)

analysis = Analysis(
    [str(HERE / "launch.py")],
    datas=collect_data_files("seqdesk") + copy_metadata("seqdesk", recursive=True),
    hiddenimports=[*sources, "pyreadstat._readstat_writer", "pyreadstat.worker"],
    excludes=UNUSED_MODULES,
    # python-docx finds its templates by way of the folder docx/parts, which must therefore exist.
    module_collection_mode=dict.fromkeys([*kernels, "docx.parts"], "py"),
)
files = [entry for entry in analysis.binaries + analysis.datas if not UNUSED_FILES.search(Path(entry[0]).as_posix())]
archive = PYZ(analysis.pure)


def program(name, console):
    return EXE(
        archive,
        analysis.scripts,
        exclude_binaries=True,
        name=name,
        console=console,
        icon=ICON if WINDOWS or MACOS else None,
        codesign_identity=os.environ.get("MACOS_SIGNING_IDENTITY") or None,
        entitlements_file=str(HERE / "macos" / "entitlements.plist") if MACOS else None,
    )


# Only Windows needs one program without a console and another with one.
programs = [program("SeqDesk Desktop", False), program("seqdesk", True)] if WINDOWS else [program("seqdesk", not MACOS)]
folder = COLLECT(*programs, files, name="SeqDesk")

if MACOS:
    project_type = "org.seqdesk.project"
    data_types = ["public.delimited-values-text", "org.openxmlformats.spreadsheetml.sheet", "public.json"]
    BUNDLE(
        folder,
        name="SeqDesk.app",
        icon=ICON,
        bundle_identifier="org.seqdesk.SeqDesk",
        version=seqdesk.__version__,
        info_plist={
            "LSMinimumSystemVersion": "14.0",
            "NSHighResolutionCapable": True,
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": project_type,
                    "UTTypeDescription": "SeqDesk project",
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["seqdesk"]},
                }
            ],
            "CFBundleDocumentTypes": [
                {"CFBundleTypeName": name, "CFBundleTypeRole": role, "LSHandlerRank": rank, "LSItemContentTypes": types}
                for name, role, rank, types in [
                    ("SeqDesk project", "Editor", "Owner", [project_type]),
                    ("Event log", "Viewer", "Alternate", data_types),
                ]
            ],
        },
    )
