"""`python -m installer`: builds the installers into dist/, or tests those that are there."""

import argparse
import sys
from pathlib import Path

from installer import linux, macos, windows
from installer.acceptance import linux as linux_acceptance
from installer.acceptance import windows as windows_acceptance
from installer.acceptance.usage import Data
from installer.project import BUILD, DIST, ROOT
from installer.shell import Failure, emptied

_SIZE_LIMIT_MB = 100
_BUILDS = {"linux": linux.build, "windows": windows.build, "macos": macos.build}
_BUILT_ON = {"linux": ("linux",), "windows": ("win32", "linux"), "macos": ("darwin",)}
_TESTS = {"linux": linux_acceptance, "windows": windows_acceptance}


def main() -> int:
    arguments = _parser().parse_args()
    try:
        if arguments.command == "build":
            _build(arguments.system)
        elif arguments.command == "bundle":
            _require_host("linux")
            linux.build_bundle()
        else:
            _test(arguments.system, Data(arguments.table.resolve(), arguments.options) if arguments.table else Data())
    except Failure as failure:
        print(failure, file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m installer", description="Build and test Poolwise's installers.")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("build", help="write a system's installers to dist/").add_argument("system", choices=_BUILDS)
    commands.add_parser("bundle", help="only freeze the Linux bundle and run its self-test")
    test = commands.add_parser("test", help="install, use, upgrade and remove what is in dist/")
    test.add_argument("system", choices=_TESTS)
    test.add_argument("table", nargs="?", type=Path, help="the data to analyse (default: a bundled example)")
    test.add_argument("options", nargs=argparse.REMAINDER, help="what `poolwise recommend` needs to read it")
    return parser


def _require_host(*platforms: str) -> None:
    if sys.platform not in platforms:
        raise Failure(f"This command runs on {' or '.join(platforms)}, not on {sys.platform}.")


def _build(system: str) -> None:
    _require_host(*_BUILT_ON[system])
    DIST.mkdir(exist_ok=True)
    for file in _BUILDS[system]():
        megabytes = file.stat().st_size / 1e6
        print(f"{file.relative_to(ROOT)}  {megabytes:.1f} MB")
        if megabytes > _SIZE_LIMIT_MB:
            raise Failure(f"{file.name} is over the limit of {_SIZE_LIMIT_MB} MB.")


def _test(system: str, data: Data) -> None:
    _require_host("linux")
    if not data.table.is_file():
        raise Failure(f"There is no file {data.table}.")
    if not all(file.exists() for file in _TESTS[system].ARTEFACTS):
        raise Failure(f"There is nothing to test. First run: python -m installer build {system}")
    evidence = emptied(BUILD / "acceptance" / system)
    _TESTS[system].check(data, evidence)
    print(f"Every check passed. Look at the screenshots and exports in {evidence.relative_to(ROOT)}.")


sys.exit(main())
