"""The program's name and version, in the form each system reads."""

from pathlib import Path

from installer.project import NUMERIC_VERSION, PUBLISHER, VERSION

_MACOS_FILE_TYPES = {"project": "poolwise", "model": "poolwise-model"}
"""The extension of each kind of file that the app opens."""
MACOS_BUNDLE = {
    "bundle_identifier": "poolwise.app",
    "version": VERSION,
    "info_plist": {
        "CFBundleVersion": VERSION,
        "LSApplicationCategoryType": "public.app-category.education",
        "CFBundleDocumentTypes": [
            {
                "CFBundleTypeName": f"Poolwise {kind}",
                "CFBundleTypeRole": "Editor",
                "LSItemContentTypes": [f"poolwise.{kind}"],
            }
            for kind in _MACOS_FILE_TYPES
        ],
        "UTExportedTypeDeclarations": [
            {
                "UTTypeIdentifier": f"poolwise.{kind}",
                "UTTypeDescription": f"Poolwise {kind}",
                "UTTypeConformsTo": ["public.data"],
                "UTTypeTagSpecification": {"public.filename-extension": [extension]},
            }
            for kind, extension in _MACOS_FILE_TYPES.items()
        ],
    },
}


def package_metadata(folder: Path) -> tuple[str, str]:
    """Writes what `importlib.metadata` needs, as a data file, since the build never installs Poolwise itself."""
    file = folder / "METADATA"
    file.write_text(f"Metadata-Version: 2.1\nName: poolwise\nVersion: {VERSION}\n", encoding="utf-8")
    return str(file), f"poolwise-{VERSION}.dist-info"


def windows_version(program: str) -> object:
    """Returns the Details tab of the program's Properties."""
    # It imports on Windows alone.
    from PyInstaller.utils.win32 import versioninfo as info  # type: ignore[import-untyped]

    details = {
        "CompanyName": PUBLISHER,
        "FileDescription": "Poolwise",
        "FileVersion": VERSION,
        "InternalName": program,
        "OriginalFilename": f"{program}.exe",
        "ProductName": "Poolwise",
        "ProductVersion": VERSION,
    }
    english, unicode = 0x0409, 1200
    strings = [info.StringStruct(*detail) for detail in details.items()]
    return info.VSVersionInfo(
        ffi=info.FixedFileInfo(filevers=NUMERIC_VERSION, prodvers=NUMERIC_VERSION),
        kids=[
            info.StringFileInfo([info.StringTable(f"{english:04X}{unicode:04X}", strings)]),
            info.VarFileInfo([info.VarStruct("Translation", [english, unicode])]),
        ],
    )
