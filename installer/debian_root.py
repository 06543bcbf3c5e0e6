"""Small Debian systems in a folder: one holds a recent Wine, another stands for a user's bare machine."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from installer.project import CACHE
from installer.shell import Command, Failure, assembling, require_programs, run, step


def cached_root(name: str, suite: str, packages: Sequence[str] = ()) -> Path:
    require_programs("debootstrap", "bwrap")
    if os.geteuid() != 0:
        raise Failure("This command sets up a Debian system in a folder, which only root may do.")
    root = CACHE / f"{name}-{suite}"
    if not root.exists():
        with step(f"Set up Debian {suite} in {root} (once)"), assembling(root) as draft:
            include = [f"--include={','.join(packages)}"] if packages else []
            run(["debootstrap", "--variant=minbase", *include, suite, draft, *_debian_mirrors()[:1]])
            for download in (draft / "var/cache/apt/archives").glob("*.deb"):
                download.unlink()
    return root


def inside(root: Path, env: Mapping[str, str], readable: Sequence[Path] = (), writable: Sequence[Path] = ()) -> Command:
    """Returns the words that run a command in `root`, where shared folders keep the paths that they have outside."""
    env = {"PATH": "/usr/sbin:/usr/bin", "HOME": "/root", "LANG": "C.UTF-8", **env}
    return [
        *("bwrap", "--bind", root, "/", "--dev", "/dev", "--proc", "/proc", "--ro-bind", "/sys", "/sys"),
        *(word for path in readable for word in ("--ro-bind", path, path)),
        *(word for path in writable for word in ("--bind", path, path)),
        "--clearenv",
        *(word for setting in env.items() for word in ("--setenv", *setting)),
    ]


def _debian_mirrors() -> list[str]:
    """Returns the mirrors in this machine's apt sources. With none, debootstrap falls back on its own."""
    return run(["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]).split()
