"""The menu bar. It only names the actions; the window says what each does."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from widgets import places
from widgets.advice.welcome import ExampleMenu
from widgets.icons import icon
from widgets.text import literal, plain_tip

_Key = QKeySequence.StandardKey


class Menus(QObject):
    recent_chosen = Signal(object)

    def __init__(self, bar: QMenuBar) -> None:
        super().__init__(bar)
        file, edit, view, results = (bar.addMenu(title) for title in ("&File", "&Edit", "&View", "&Results"))
        self.new = _add(file, "&New", "Close the data and start afresh.", _Key.New)
        self.open = _add(file, "&Open…", "Open tables of data, a project or an exported model.", _Key.Open)
        self.add = _add(file, "A&dd…", "Add more of your study, another study, a summary or a sample sheet.")
        self.recent = file.addMenu("Open &recent")
        self.examples = ExampleMenu(bar)
        file.addMenu(self.examples)
        file.addSeparator()
        self.save = _add(file, "&Save project", "Keep the data, choices and results in one file.", _Key.Save)
        self.save_as = _add(file, "Save project &as…", "Save the project under another name.", "Ctrl+Shift+S")
        file.addSeparator()
        self.quit = _add(file, "&Quit", "Close Poolwise.", "Ctrl+Q")
        self.quit.setMenuRole(QAction.MenuRole.QuitRole)
        self.undo = _add(edit, "&Undo", "", _Key.Undo)
        self.redo = _add(edit, "&Redo", "")
        # Each system has its own key for Redo, and people bring their habit from one to the next.
        redo_keys = (QKeySequence(_Key.Redo).toString(), "Ctrl+Y", "Ctrl+Shift+Z")
        self.redo.setShortcuts([QKeySequence(keys) for keys in dict.fromkeys(redo_keys)])
        edit.addSeparator()
        self.paste = _add(edit, "&Paste a table", "Open the cells that you copied from a spreadsheet.", _Key.Paste)
        self.answer_page = _add(view, "&Answer", "Whether to pool, and how many samples you need.", "Ctrl+1")
        self.data_page = _add(view, "&Data", "Your table, and what was done with it.", "Ctrl+2")
        self.explore_page = _add(view, "E&xplore", "Theory and simulation, with no data needed.", "Ctrl+3")
        self._add_results(results)
        self.exports = QMenu(bar)
        """That of the Export button."""
        self.exports.addActions(results.actions())
        results.addSeparator()
        self.explore = _add(
            results, "&Explore this scenario", "Carry these estimates to the Explore page, and vary them there."
        )
        helping = bar.addMenu("&Help")
        self.help_pages = (
            _add(helping, "&Tutorial", "Poolwise in five minutes.", "F1"),
            _add(helping, "&Glossary", "What each term means."),
            _add(helping, "&When not to trust this", "The cases in which the answers can mislead."),
        )
        helping.addSeparator()
        self.about = _add(helping, "&About Poolwise", "The version, and the papers to cite.")
        self.about.setMenuRole(QAction.MenuRole.AboutRole)
        self.recent.aboutToShow.connect(self._list_recent)
        for menu in (file, edit, view, results, helping, self.recent, self.exports):
            menu.setToolTipsVisible(True)
        self.tools = (self.open, self.add, self.undo, self.redo)
        self.undo.setPriority(QAction.Priority.LowPriority)
        self.redo.setPriority(QAction.Priority.LowPriority)
        for action, name in zip(self.tools, ("folder-open", "file-plus", "undo-2", "redo-2"), strict=True):
            action.setIcon(icon(name))
            action.setIconText(action.iconText().rstrip("…"))
            action.setIconVisibleInMenu(False)

    def _add_results(self, menu: QMenu) -> None:
        self.report = _add(
            menu, "Save a &report…", "The answer, figures, checks and methods, as PDF or a web page.", "Ctrl+R"
        )
        self.full_report = _add(
            menu,
            "Save a report with each source &left out…",
            "It also shows how far your result rests on each source, and repeats the analysis once for each.",
        )
        self.figures = _add(menu, "Export all &figures…", "Save this page's figures into a folder.", "Ctrl+E")
        menu.addSeparator()
        self.chosen = _add(
            menu, "Export samples to mea&sure…", "Save the plan's samples as a list, with the outcome to fill in."
        )
        self.rank = _add(menu, "Ran&k unmeasured samples", "Predict your study's samples that have no outcome yet.")
        self.predict = _add(
            menu,
            "&Predict or validate new samples…",
            "Apply the model to a table of new samples. If it has their outcomes, they validate the model.",
            "Ctrl+Shift+P",
        )
        self.record = _add(
            menu, "Forecasts and &validations…", "See all that this project has kept, and save a validation's report."
        )
        self.model = _add(menu, "Export the m&odel…", "Save a file that predicts new samples and cannot be changed.")
        menu.addSeparator()
        self.coefficients = _add(menu, "Export &coefficients…", "Save the model as a table, in your data's units.")
        self.matches = _add(
            menu, "Export feature &matches…", "Save which feature of each source's file is which of yours."
        )
        self.summary = _add(
            menu, "Export a s&ummary…", "Let a collaborator pool your study without receiving its rows."
        )

    def show_history(self, to_undo: str, to_redo: str) -> None:
        """Names the changes that Undo and Redo would act on. With no name, there is none."""
        for action, verb, change in ((self.undo, "Undo", to_undo), (self.redo, "Redo", to_redo)):
            action.setEnabled(bool(change))
            action.setText(f"&{verb} {change}".strip())
            action.setToolTip(f"{verb} {change}." if change else f"There is nothing to {verb.lower()}.")

    def _list_recent(self) -> None:
        self.recent.clear()
        paths = places.recent_files()
        for place, path in enumerate(paths, 1):
            action = _add(self.recent, f"&{place}  {literal(path.name)}", str(path))
            action.triggered.connect(lambda _=False, chosen=path: self.recent_chosen.emit([chosen]))
        self.recent.addSeparator()
        clear = _add(self.recent, "&Clear this list", "Forget these names. No file is deleted.")
        clear.setEnabled(bool(paths))
        clear.triggered.connect(lambda: places.set_recent_files([]))


def _add(menu: QMenu, text: str, tip: str, keys: _Key | str = "") -> QAction:
    action = menu.addAction(text)
    action.setToolTip(plain_tip(tip))
    action.setShortcut(QKeySequence(keys))
    return action
