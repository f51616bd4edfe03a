"""Headings that divide the panel."""

from PySide6.QtWidgets import QLayout, QWidget

from bpfit.gui.toolkit.widgets import Item, boxed, button, column, label, row


def _heading_row(heading: QWidget, beside: Item) -> QLayout:
    return row(heading, None, beside) if beside else row(heading, None)


def section(title: str, *body: Item, beside: Item = None) -> QLayout:
    return column(_heading_row(label(title, "heading"), beside), *body)


class Fold(QWidget):
    """A heading that shows or hides what is under it."""

    def __init__(self, title: str, help: str, *body: Item, beside: QWidget | None = None) -> None:
        super().__init__()
        self._title, self.body = title, boxed(column(*body))
        self.heading = button(title, lambda: self.set_open(self.body.isHidden()), help, "heading")
        self.setLayout(column(_heading_row(self.heading, beside), self.body))
        self.set_open(False)

    def set_open(self, is_open: bool) -> None:
        self.body.setVisible(is_open)
        self.heading.setText(f"{'▾' if is_open else '▸'} {self._title}")
