"""The `poolwise` command: opens the window, or runs one of the commands in `app.cli`."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from engine.base.errors import OUT_OF_MEMORY, InputError

# Each names a module of app.cli with add_arguments(parser) and run(arguments) -> exit status.
# Only the one that is asked for is imported, which keeps start-up quick.
COMMANDS = {
    "recommend": "say whether to pool, and how many samples you need",
    "predict": "predict new samples with an exported model or a saved project",
    "risk": "compute theoretical and simulated risks for a scenario",
    "summarise": "summarise a study, for a collaborator to pool without its rows",
    "self-test": "check that this installation works",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")
    try:
        if words and words[0] in COMMANDS:
            return _run_command(words[0], words[1:])
        return _open_window(words)
    except InputError as error:
        print(f"poolwise: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print(f"poolwise: {OUT_OF_MEMORY}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has gone. Python would fail again when it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def _run_command(name: str, words: list[str]) -> int:
    # A command is soon over, and a tenth of its time would go on searching the libraries for garbage.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    # OpenBLAS's idle threads would spin for a tenth of a second at a time, on cores that our own threads need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    command = import_module(f"app.cli.{name.replace('-', '_')}")
    parser = argparse.ArgumentParser(prog=f"poolwise {name}", description=f"{COMMANDS[name].capitalize()}.")
    command.add_arguments(parser)
    return int(command.run(parser.parse_intermixed_args(words)))


def _open_window(words: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="poolwise",
        description="Open the Poolwise window, on data files or a project if any are named.",
        epilog="commands (each has its own --help):\n"
        + "\n".join(f"  {name:<12}{purpose}" for name, purpose in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--version", action="version", version=f"Poolwise {version('poolwise')}")
    files = parser.parse_args(words).files

    from app.launch.system_libraries import require_window_libraries

    require_window_libraries()

    from app.window.startup import run_window

    return run_window(files)
