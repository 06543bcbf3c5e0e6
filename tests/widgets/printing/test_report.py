import hashlib
import re
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser

import pytest

from engine.advice.analyse import analyse
from engine.advice.results.measure import Goal
from engine.advice.results.options import Options
from engine.advice.sample_size.goal import Budget, plan
from engine.advice.several.answers import Answer
from engine.advice.several.plans import plan_all
from engine.base.notes import check_note
from engine.presentation.answer.sections import figures
from engine.presentation.report import Report, compose
from engine.presentation.text import ranges
from engine.presentation.text.advice import wording
from engine.presentation.text.blocks import Paragraph, TextTable
from engine.presentation.text.model import model_words
from engine.presentation.text.outcomes.kinds import metric_of
from tests.small_lab import OUTCOME, SOURCE, imported, lab_project, lab_table
from widgets.printing.lettering import Type
from widgets.printing.report_files import write_report
from widgets.printing.report_pages import report_pages
from widgets.printing.shapes import Inset, Text

pytestmark = pytest.mark.usefixtures("qapp")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.addresses = [], "", []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.text += data


def written(path, analysis=None, **options):
    answers = (Answer(lab_project().request, analysis or lab_project().analysis),)
    write_report(answers, plan_all(answers), path, **options)
    return path


def assert_complete(text):
    project = lab_project()
    analysis = project.analysis
    for expected in (
        *(text for tile in wording.tiles(analysis, plan(analysis)).tiles for text in (tile.answer, tile.detail)),
        *wording.shaped(analysis),
        ranges.with_range(analysis.snr),
        *(
            row[1]
            for row in model_words.strategy_table(
                metric_of(analysis, plan(analysis)), model_words.compared(analysis)
            ).rows
        ),
        *(OUTCOME, SOURCE, "arXiv:2406.13944", "Ramchandran and Mukherjee"),
        f"Poolwise {project.analysis.computed_by} with the random seed {analysis.seed}",
        hashlib.sha256(project.request.files[0].origin).hexdigest(),
    ):
        assert "".join(expected.split()) in "".join(text.split())


def test_the_html_is_complete_and_stands_alone_with_names_as_text(tmp_path):
    page = Page(written(tmp_path / "report.html"))
    assert_complete(page.text)
    analysis = lab_project().analysis
    assert page.tags.count("svg") == len(figures(analysis, plan(analysis)))
    assert not {"b", "i", "script", "link"} & set(page.tags)
    assert all(address.startswith("data:") for address in page.addresses)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")
def test_the_pdf_is_complete(tmp_path):
    command = ["pdftotext", "-raw", written(tmp_path / "report.pdf"), "-"]
    assert_complete(subprocess.run(command, check=True, capture_output=True).stdout.decode())


def test_the_first_page_is_the_tiles_the_plan_and_one_figure():
    analysis = lab_project().analysis
    plans = plan_all(lab_project().answers, Goal("gain", 8), Budget(affordable=7))
    (sizes,), (first, *rest) = plans.plans, report_pages(compose(lab_project().answers, plans))

    def words(shapes):
        return " ".join(words(each.shapes) if isinstance(each, Inset) else getattr(each, "text", "") for each in shapes)

    text = words(first.shapes)
    assert all(
        each in text
        for each in ("Pool?", "How good is it today?", "How many samples?", "Your budget", "as recommended")
    )
    assert [figure.key for figure in figures(analysis, sizes) if figure.title in text] == ["sample-size"]
    assert "interpolator" not in text.lower()
    assert "debiased Lasso" in " ".join(words(page.shapes) for page in rest)


def test_a_study_alone_is_reported_with_what_the_import_set_aside(tmp_path):
    table = lab_table()[:24]
    table.loc[0, OUTCOME] = None
    studies = imported(table).studies
    text = Page(written(tmp_path / "report.html", analyse(studies))).text
    assert re.search(r"assumed or set aside\s+Set aside 1 row", text)
    assert "Ramchandran" not in text


def test_many_long_names_and_notes_stay_on_the_pages():
    analysis = lab_project().analysis
    (source,) = analysis.sources
    sources = tuple(replace(source, study=replace(source.study, name=f"{'W' * 70}{i}")) for i in range(50))
    analysis = replace(analysis, sources=sources, notes=(check_note("A long note. " * 900),))
    answers = (Answer(lab_project().request, analysis),)
    pages = report_pages(compose(answers, plan_all(answers)))
    strips = [[shape for shape in page.shapes if isinstance(shape, Inset)] for page in pages]
    texts = [[(strip, text) for strip in page for text in strip.shapes if isinstance(text, Text)] for page in strips]
    for strip, text in (pair for page in texts for pair in page):
        assert strip.x + text.x + Type(text.size, text.bold).width(text.text) < pages[0].width - 40
        assert strip.y + text.y < pages[0].height - 50
    assert sum(page[0][1].text == "Source" for page in texts) >= 2


def test_a_report_for_referees_has_their_parts_and_one_level_throughout(tmp_path):
    analysis = analyse(imported(lab_table()).studies, options=Options(level=95))
    text = Page(written(tmp_path / "report.html", analysis, leave_out_sources=True)).text
    for part in ("Missing values", "alibration slope", "Each source left out in turn", "we will collect", "95% interv"):
        assert part in text
    assert not re.findall(r".{30}90% (?:interval|range|pred|band).*", text)


def test_each_title_begins_a_page(qapp):
    blocks = [block for name in "AB" for block in (Paragraph(name, "title"), Paragraph("A line."))]
    pages = report_pages(Report("Two answers", tuple(blocks)))
    assert [page.shapes[0].shapes[0].text for page in pages] == ["A", "B"]


def test_several_wide_columns_share_the_page_and_break_no_word(qapp):
    cells = ("protein", "40", "Yes, with Last year and Partner", "RMSE 1.54 on new samples", "Collect about 100 more")
    table = TextTable(tuple("ABCDEFG"), ((*cells, "0.94 (0.87 to 0.97)", "RMSE 0.29"),))
    (page,) = report_pages(Report("Wide", (table,)))
    written = [shape.text for shape in page.shapes[1].shapes if hasattr(shape, "text")]
    assert " ".join(written).split() == " ".join(table.rows[0]).split()
