"""`poolwise summarise`: a study's summary, which a collaborator can pool without receiving its rows."""

import argparse
from dataclasses import replace
from pathlib import Path

from app.cli import import_options
from app.cli.export_options import require_suffix
from app.cli.output import bullets, paragraphs
from app.cli.project_options import project_from
from engine.base.archive import SUMMARY_SUFFIX
from engine.base.atomic import protect_inputs
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.data.importing import read_studies
from engine.data.names import tidy
from engine.data.sources.summary_format import write_summary
from engine.presentation.text.documents import summary_words


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The target is the study that is summarised. With no --save, this only describes the summary."
    import_options.add_arguments(parser)
    parser.add_argument("--save", type=Path, metavar=f"FILE{SUMMARY_SUFFIX}", help="where to write the summary")
    parser.add_argument("--name", default="", help="what the recipient will see the study called")
    parser.add_argument(
        "--exact", action="store_true", help="keep exact cross-products, which is equal to handing over the data"
    )


def run(arguments: argparse.Namespace) -> int:
    require_suffix(arguments.save, "--save", SUMMARY_SUFFIX)
    protect_inputs(filter(None, [arguments.save]), map(Input.from_path, arguments.files + arguments.samples))
    request = project_from(arguments).request
    assert request
    protect_inputs(filter(None, [arguments.save]), request.inputs)
    reading, studies = read_studies(request)
    if request.more_outcomes or request.more_targets or request.each_target:
        raise InputError("A summary is of one outcome in one study. Name one --outcome and one --target.")
    if reading.every_class:
        raise InputError("A summary is of two classes at most. Set one against the rest with --positive.")

    from engine.advice.summarise import summarise  # Slow to import, and bad input need not wait for it.

    study = replace(studies.target, name=tidy(arguments.name) or studies.target.name)
    summary = summarise(studies, study, exact=arguments.exact)
    sections = [
        bullets(note.text for note in studies.notes),
        paragraphs(summary_words.contents(summary, study.size)),
        f"Before you share it\n{bullets(summary_words.cautions(summary))}",
    ]
    print("\n\n".join(filter(None, sections)), end="\n\n", flush=True)
    if arguments.save:
        write_summary(summary, arguments.save)
    print(f"Saved {arguments.save}" if arguments.save else f"To write it, add --save FILE{SUMMARY_SUFFIX}")
    return 0
