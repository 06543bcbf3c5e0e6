"""Builds the .deb and the portable archive."""

import hashlib
import platform
import shutil
import tempfile
from pathlib import Path

from app.launch.system_libraries import DEBIAN_PACKAGES
from installer.bundle import Bundle, freeze_natively, self_test
from installer.project import DESCRIPTION, DIST, INSTALLER, NOTICES_FILE, PUBLISHER, ROOT, RUNTIME_FOLDER, VERSION
from installer.shell import require_programs, run, step

BUNDLE = Bundle("linux")
_ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
DEB = DIST / f"poolwise_{VERSION}_{_ARCHITECTURE}.deb"
PORTABLE = DIST / f"Poolwise-{VERSION}-linux-{platform.machine()}.tar.xz"
INSTALLED_FOLDER = Path("opt/poolwise")


def build_bundle() -> None:
    require_programs("objdump", "strip")
    freeze_natively(BUNDLE)
    # A Python compiled on this machine has debugging symbols. The wheels stay whole: stripping breaks OpenBLAS.
    runtime = BUNDLE.folder / RUNTIME_FOLDER
    if libraries := [*runtime.glob("libpython*"), *runtime.glob("python3*/lib-dynload/*.so")]:
        run(["strip", "--strip-debug", *libraries])
    self_test(BUNDLE.folder / "poolwise")


def build() -> list[Path]:
    require_programs("dpkg-deb", "dpkg-shlibdeps", "xz")
    build_bundle()
    with step(f"Pack {DEB.name}"):
        pack_deb(BUNDLE.folder, BUNDLE.icons, VERSION, DEB)
    with step(f"Pack {PORTABLE.name}"):
        command = ["tar", "--create", "--xz", "--owner=0", "--group=0", "--file", str(PORTABLE), BUNDLE.folder.name]
        run(command, cwd=BUNDLE.output, env={"XZ_OPT": "-1 --threads=0"})
    return [DEB, PORTABLE]


def pack_deb(folder: Path, icons: Path, version: str, deb: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch, "debian/poolwise")
        shutil.copytree(folder, tree / INSTALLED_FOLDER, symlinks=True)
        _add_desktop_files(tree, icons)
        files = sorted(path for path in tree.rglob("*") if path.is_file() and not path.is_symlink())
        (tree / "DEBIAN").mkdir()
        control = {
            "Package": "poolwise",
            "Version": version,
            "Architecture": _ARCHITECTURE,
            "Maintainer": PUBLISHER,
            "Installed-Size": sum(file.stat().st_size for file in files) // 1024,
            "Depends": ", ".join(_dependencies(Path(scratch), files)),
            "Section": "science",
            "Priority": "optional",
            "Description": f"adviser on pooling studies and on sample size\n {DESCRIPTION}",
        }
        (tree / "DEBIAN/control").write_text("".join(f"{field}: {value}\n" for field, value in control.items()))
        sums = (f"{hashlib.md5(file.read_bytes()).hexdigest()}  {file.relative_to(tree)}\n" for file in files)
        (tree / "DEBIAN/md5sums").write_text("".join(sums))
        run(["chmod", "-R", "u=rwX,go=rX", tree])  # Whatever the builder's umask is.
        run(["dpkg-deb", "--root-owner-group", "-Zzstd", "-z9", "--build", tree, deb])


def _add_desktop_files(tree: Path, icons: Path) -> None:
    """Adds the menu entry, icons and file type. dpkg's triggers refresh those, so no install script is needed."""
    copies = {
        "applications/poolwise.desktop": INSTALLER / "poolwise.desktop",
        "mime/packages/poolwise.xml": INSTALLER / "poolwise-mime.xml",
        "icons/hicolor/scalable/apps/poolwise.svg": ROOT / "resources/icon.svg",
        **{f"icons/hicolor/{icon.stem}/apps/poolwise.png": icon for icon in icons.glob("*.png")},
        f"doc/poolwise/{NOTICES_FILE}": tree / INSTALLED_FOLDER / NOTICES_FILE,
    }
    for name, source in copies.items():
        copy = tree / "usr/share" / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
    (tree / "usr/bin").mkdir()
    (tree / "usr/bin/poolwise").symlink_to("/" / INSTALLED_FOLDER / "poolwise")


def _dependencies(source: Path, files: list[Path]) -> list[str]:
    """Returns what the binaries link to, and what Poolwise looks for before it opens a window."""
    # Qt loads its GTK theme only on desktops that have GTK.
    binaries = [file for file in files if _is_binary(file) and file.name != "libqgtk3.so"]
    (source / "debian/control").write_text("Source: poolwise\n")
    private = source / "debian/poolwise" / INSTALLED_FOLDER / RUNTIME_FOLDER
    printed = run(["dpkg-shlibdeps", "-O", f"-l{private}", *binaries], cwd=source)
    linked = [name for name in printed.strip().removeprefix("shlibs:Depends=").split(", ") if name]
    return sorted({*linked, *set(DEBIAN_PACKAGES.values()) - {name.split()[0] for name in linked}})


def _is_binary(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(4) == b"\x7fELF"
