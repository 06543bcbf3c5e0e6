"""The program's name and version, in the form each system reads."""

from pathlib import Path

from installer.project import NUMERIC_VERSION, PUBLISHER, VERSION

_MACOS_FILE_TYPE = "poolwise.project"
MACOS_BUNDLE = {
    "bundle_identifier": "poolwise.app",
    "version": VERSION,
    "info_plist": {
        "CFBundleVersion": VERSION,
        "LSApplicationCategoryType": "public.app-category.education",
        "CFBundleDocumentTypes": [
            {
                "CFBundleTypeName": "Poolwise project",
                "CFBundleTypeRole": "Editor",
                "LSItemContentTypes": [_MACOS_FILE_TYPE],
            }
        ],
        "UTExportedTypeDeclarations": [
            {
                "UTTypeIdentifier": _MACOS_FILE_TYPE,
                "UTTypeDescription": "Poolwise project",
                "UTTypeConformsTo": ["public.data"],
                "UTTypeTagSpecification": {"public.filename-extension": ["poolwise"]},
            }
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
