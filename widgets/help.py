"""The offline help, and the About box."""

from importlib.metadata import version
from importlib.resources import files

from PySide6.QtCore import qVersion
from PySide6.QtGui import QTextCursor, QTextTable
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QMessageBox, QTabWidget, QTextBrowser, QVBoxLayout, QWidget

from engine.base.strategies import Strategy
from engine.presentation.text.documents.methods_paragraph import PAPERS
from engine.presentation.text.terms import TERMS
from widgets import theme
from widgets.messages import message_box


def _page(name: str) -> str:
    return (files("resources") / "help" / name).read_text(encoding="utf-8")


def _glossary() -> str:
    """Builds the glossary from the sentences that the tooltips show."""
    terms = [f"**{term}.** {meaning}" for term, meaning in sorted(TERMS.items(), key=lambda item: item[0].casefold())]
    strategies = [f"**{strategy.label}.** {strategy.meaning}" for strategy in Strategy]
    return "\n\n".join(["# Glossary", *terms, "## Strategies", *strategies])


class HelpWindow(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Poolwise help")
        self.pages = QTabWidget()
        for title, text in (
            ("Tutorial", _page("tutorial.md")),
            ("Glossary", _glossary()),
            ("When not to trust this", _page("limits.md")),
        ):
            self.pages.addTab(_browser(title, text), title)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addWidget(self.pages)
        layout.addWidget(buttons)
        self.resize(640, min(680, parent.height() - 40))

    def show_page(self, index: int) -> None:
        self.pages.setCurrentIndex(index)
        self.show()
        self.raise_()
        self.activateWindow()
        self.pages.currentWidget().setFocus()


def _browser(title: str, markdown: str) -> QTextBrowser:
    browser = QTextBrowser()
    browser.setAccessibleName(title)
    document = browser.document()
    document.setMarkdown(markdown)
    document.setDocumentMargin(18)
    # Qt sets Markdown with no room above headings or inside tables.
    block = document.begin()
    while block.isValid():
        if (form := block.blockFormat()).headingLevel():
            form.setTopMargin(16 if block.blockNumber() else 0)
            form.setBottomMargin(6)
            QTextCursor(block).setBlockFormat(form)
        block = block.next()
    for table in document.rootFrame().childFrames():
        if isinstance(table, QTextTable):
            look = table.format()
            look.setCellPadding(4)
            table.setFormat(look)
    browser.moveCursor(QTextCursor.MoveOperation.Start)
    return browser


def about_box(parent: QWidget) -> QMessageBox:
    paragraphs = [
        f"Poolwise {version('poolwise')}",
        "Should you pool other studies with yours, and how many samples of your own do you need? "
        "Your data never leave this computer.",
        "It builds on two papers:",
        *PAPERS,
        f"It uses Qt {qVersion()} under the LGPL, and other libraries. Their licences are in "
        "poolwise-third-party-notices.txt, beside the installed program.",
    ]
    box = message_box(parent, "\n\n".join(paragraphs))
    box.setWindowTitle("About Poolwise")
    box.setIconPixmap(theme.icon().pixmap(64))
    return box
