# PyInstaller's recipe for Windows, Linux and macOS. `python -m installer` runs it: see docs/building.md.
import sys
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF

sys.path.insert(0, CONF["specpath"])

from installer import contents, identity, notices
from installer.icons import write_icons
from installer.project import NOTICES_FILE, ROOT, RUNTIME_FOLDER

work = Path(CONF["workpath"])
icons = write_icons(Path(CONF["distpath"]) / "icons")

analysis = Analysis(
    [ROOT / "app" / "__main__.py"],
    pathex=[ROOT],
    hiddenimports=contents.own_modules(),
    datas=[*contents.resources(), identity.package_metadata(work)],
    excludes=contents.UNUSED_MODULES,
)
if sys.platform == "linux":
    # The user's own copies match their graphics drivers, and get security updates.
    analysis.exclude_system_libraries()
binaries, datas = contents.pruned(analysis.binaries), contents.pruned(analysis.datas)
notices.write(work / NOTICES_FILE, shipped=[Path(source) for _, source, _ in analysis.pure + binaries if source])
datas.append((NOTICES_FILE, str(work / NOTICES_FILE), "DATA"))
modules = PYZ(analysis.pure)


def program(name: str, **options: object) -> EXE:
    # One folder and no UPX: programs that unpack themselves draw antivirus alarms.
    return EXE(
        modules,
        analysis.scripts,
        name=name,
        exclude_binaries=True,
        contents_directory=RUNTIME_FOLDER,
        upx=False,
        **options,
    )


if sys.platform == "win32":
    # A Windows program either has a console or not, so the command line gets a program of its own.
    programs = [
        program(name, console=console, icon=str(icons / "poolwise.ico"), version=identity.windows_version(name))
        for name, console in [("Poolwise", False), ("poolwise-cli", True)]
    ]
elif sys.platform == "darwin":
    programs = [program("poolwise", console=False)]
else:
    programs = [program("poolwise")]

folder = COLLECT(*programs, binaries, datas, name="Poolwise", upx=False)

if sys.platform == "darwin":
    BUNDLE(folder, name="Poolwise.app", icon=str(icons / "poolwise.icns"), **identity.MACOS_BUNDLE)
