"""Asks how to export figures, beside a preview of the first."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QVBoxLayout,
    QWidget,
)

from engine.presentation.figures.figure import Figure
from engine.presentation.figures.figure_options import EVERY_KIND, PRESETS, RESOLUTIONS, WIDTHS_MM, FigureOptions
from widgets.number_box import NumberBox
from widgets.printing.figure_files import export_sheet
from widgets.printing.painting import sheet_image
from widgets.printing.shapes import POINTS_PER_MM
from widgets.text import plain_label, plain_tip

KIND_NAMES = {"png": "PNG picture", "svg": "SVG drawing", "pdf": "PDF drawing", "csv": "CSV table of the numbers"}
_PREVIEW_WIDTH, _PREVIEW_HEIGHT = 480, 400


class FigureDialog(QDialog):
    def __init__(self, figures: Sequence[Figure], options: FigureOptions, parent: QWidget) -> None:
        super().__init__(parent)
        self._figure, self._options, several = figures[0], options, len(figures) > 1
        self.setWindowTitle(f"Export {len(figures)} figures" if several else "Export figure")
        self.preset_box, self.kind_box = QComboBox(), QComboBox()
        for name in PRESETS:
            self.preset_box.addItem(f"A {name}", name)
        if several:
            self.kind_box.addItem("PNG, SVG, PDF and CSV", " ".join(EVERY_KIND))
        for kind, name in KIND_NAMES.items():
            self.kind_box.addItem(name, kind)
        self.width_box = NumberBox(*WIDTHS_MM, unit=" mm", live=True)
        self.dpi_box = NumberBox(*RESOLUTIONS, whole=True, unit=" dpi", live=True)
        self.title_box = QCheckBox("&Title above the plot")
        self._preview, self._size = QLabel(), plain_label(role="muted")
        self._preview.setFixedSize(_PREVIEW_WIDTH, _PREVIEW_HEIGHT)
        self._preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._preview.setAccessibleName(f"Preview of {self._figure.title}")
        self._lay_out()
        self.preset_box.setCurrentIndex(self.preset_box.findData(_nearest_preset(options)))
        self._show_options(options)
        self.preset_box.currentIndexChanged.connect(lambda: self._show_options(PRESETS[self.preset_box.currentData()]))
        self.kind_box.currentIndexChanged.connect(self._enable_controls)
        self.width_box.edited.connect(self._show_preview)
        self.title_box.toggled.connect(self._show_preview)

    @property
    def kinds(self) -> list[str]:
        return str(self.kind_box.currentData()).split()

    @property
    def options(self) -> FigureOptions:
        width, dpi = self.width_box.value, int(self.dpi_box.value)
        return replace(self._options, width_mm=width, dpi=dpi, titled=self.title_box.isChecked())

    def accept(self) -> None:
        if all(box.confirm() for box in (self.width_box, self.dpi_box) if box.isEnabled()):
            super().accept()

    def _lay_out(self) -> None:
        form = QFormLayout()
        for label, control, tip in (
            ("F&or", self.preset_box, "A journal's figure leaves its title to the caption. A slide's has large type."),
            ("&Format", self.kind_box, "SVG and PDF stay sharp at any size, and their text can be edited."),
            ("&Width", self.width_box, "The printed width. A journal's column is about 85 mm, and its page 170."),
            ("&Resolution", self.dpi_box, "Dots per inch of a PNG. Journals ask for 600 or more for plots."),
            ("", self.title_box, "Leave the title out if your caption will give it."),
        ):
            control.setToolTip(plain_tip(tip))
            control.setAccessibleName((label or self.title_box.text()).replace("&", ""))
            form.addRow(label, control)
        form.addRow(self._size)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        body = QHBoxLayout()
        body.setSpacing(16)
        body.addLayout(form)
        body.addWidget(self._preview)
        layout = QVBoxLayout(self)
        layout.addLayout(body)
        layout.addWidget(buttons)

    def _show_options(self, options: FigureOptions) -> None:
        self._options = replace(options, csv=self._options.csv)
        self.width_box.show_value(options.width_mm)
        self.dpi_box.show_value(options.dpi)
        self.title_box.setChecked(options.titled)
        self._show_preview()

    def _enable_controls(self) -> None:
        self.dpi_box.setEnabled("png" in self.kinds)
        for control in (self.preset_box, self.width_box, self.title_box):
            control.setEnabled(self.kinds != ["csv"])

    def _show_preview(self) -> None:
        options, ratio = self.options, self.devicePixelRatio()
        sheet = export_sheet(self._figure, options)
        fit = min(_PREVIEW_WIDTH / sheet.width, _PREVIEW_HEIGHT / sheet.height)
        image = sheet_image(sheet, 72 * ratio * fit / sheet.zoom)
        image.setDevicePixelRatio(ratio)
        self._preview.setPixmap(QPixmap.fromImage(image))
        height = sheet.zoom * sheet.height / POINTS_PER_MM
        self._size.setText(f"This figure will be {options.width_mm:g} × {height:.0f} mm.")


def _nearest_preset(options: FigureOptions) -> str:
    if options.large_type:
        return "slide"
    return "document" if options.titled else "journal"
