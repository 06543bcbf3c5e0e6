"""The goal that the sample size is for."""

import math

from PySide6.QtCore import QLocale, QSignalBlocker, Signal
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QHBoxLayout, QVBoxLayout, QWidget

from engine.advice.sample_size.goal import Goal, Plan
from engine.presentation.text.wording import TERMS
from widgets.text import plain_label, plain_tip


class _NumberBox(QDoubleSpinBox):
    """Takes a point or a comma as the decimal mark, so that no locale reads 0.9 as 9."""

    def __init__(self) -> None:
        super().__init__()
        self.setLocale(QLocale.c())
        self.setDecimals(15)

    def validate(self, text: str, position: int) -> object:
        pointed = text.replace(",", ".")
        if pointed.count(".") <= 1 and not pointed.strip("0."):
            return QValidator.State.Intermediate, pointed, position
        return super().validate(pointed, position)

    def textFromValue(self, value: float) -> str:
        return f"{float(f'{value:.10g}'):.15f}".rstrip("0").rstrip(".") if value < 1e-4 else f"{value:.10g}"


class GoalForm(QWidget):
    changed = Signal(object)
    """Carries the `Goal` that the user has set."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._plan: Plan | None = None
        self.measure = QComboBox()
        self.measure.addItem("R² of at least", "r2")
        self.measure.addItem("RMSE of at most", "rmse")
        self.measure.setAccessibleName("Kind of goal")
        self.measure.setToolTip(plain_tip(f"{TERMS['R²']}\n{TERMS['RMSE']}"))
        self.value = _NumberBox()
        self.value.setAccessibleName("Goal")
        self.value.setToolTip(plain_tip("How well the model must predict new samples of yours."))
        self._hint = plain_label(role="muted")
        row = QHBoxLayout()
        row.addWidget(self.measure)
        row.addWidget(self.value, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(plain_label("Goal", "heading"))
        column.addLayout(row)
        column.addWidget(self._hint)
        self.measure.activated.connect(self._convert)
        self.value.valueChanged.connect(lambda value: self.changed.emit(Goal(self.measure.currentData(), value)))
        self.show_plan(None)

    def show_plan(self, plan: Plan | None) -> None:
        self._plan = plan
        self.setEnabled(plan is not None)
        if plan is None:
            self._hint.clear()
            return
        goal, is_r2 = plan.goal, plan.goal.measure == "r2"
        with QSignalBlocker(self.value):
            # Setting what is already there would rewrite the text under the user's cursor.
            if (self.measure.currentData(), self.value.value()) != (goal.measure, goal.value):
                self.measure.setCurrentIndex(self.measure.findData(goal.measure))
                self.value.setRange(*((0.0001, 0.999999) if is_r2 else (1e-15, 1e9)))
                self.value.setValue(goal.value)
            self.value.setSingleStep(0.01 if is_r2 else 10 ** (math.floor(math.log10(goal.value)) - 1))
        same = f"an RMSE of {plan.goal_rmse:.3g}" if is_r2 else f"R² {plan.goal_r2:.3g}"
        self._hint.setText(f"The same as {same}." + " We suggest it as halfway to the best possible." * plan.suggested)

    def _convert(self) -> None:
        if self._plan and (measure := self.measure.currentData()) != self._plan.goal.measure:
            self.measure.setCurrentIndex(-1)  # So that `show_plan` sets the new measure's range.
            value = min(max(self._plan.goal_r2, 0.01), 0.999) if measure == "r2" else self._plan.goal_rmse
            self.changed.emit(Goal(measure, float(f"{value:.3g}")))
