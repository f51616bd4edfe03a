import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from bpfit.gui.documents.attempt import X, Y
from bpfit.gui.documents.sheet_view import COLOURS
from workbooks import xlsx

Key = Qt.Key
TWO_RUNS = "t,v\n1,2\n2,4\n3,7\n4,8\n\nt,v\n1,5\n2,6\n3,9\n"
GRID = "T\\p,10,20,40\n1,5,6,8\n2,7,9,12\n3,8,11,17\n"


class Previewer:
    def __init__(self, user):
        self.user, self.qtbot = user, user.qtbot
        user.wait(lambda: user.window.importer.preview)
        self.preview = user.window.importer.preview

    def settle(self):
        self.user.wait(lambda: not self.user.window.tasks.active)

    def click(self, widget):
        self.user.click(widget)
        self.settle()

    def pick(self, choice, text):
        choice.setCurrentIndex(
            index := choice.findText(f"*{text}*", Qt.MatchFlag.MatchWildcard | Qt.MatchFlag.MatchCaseSensitive)
        )
        assert index >= 0
        choice.activated.emit(index)
        self.settle()

    def drag(self, *cells):
        sheet = self.preview.sheet
        places = [sheet.visualRect(sheet.model().index(*cell)).center().toTuple() for cell in cells]
        self.user.drag(sheet.viewport(), places[0], *places)
        self.settle()

    def coloured(self, role):
        model = self.preview.sheet.model()
        cells = (model.index(row, at) for row in range(model.rowCount()) for at in range(model.columnCount()))
        return [cell.data() for cell in cells if cell.data(Qt.ItemDataRole.ForegroundRole).name() == COLOURS[role]]

    def use(self):
        assert self.preview.use.isEnabled()
        self.user.click(self.preview.use)
        return self.user.settle().data


@pytest.fixture
def opened(launch, tmp_path):
    def opened(content):
        (path := tmp_path / "table.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return Previewer(launch(path))

    return opened


def test_other_files_get_a_preview_that_asks_what_is_unclear(opened):
    at = opened("a;b;c\n5;1,200;7\n6;2,400;9\n8;3,100;2\n")
    assert "1,200" in at.preview.question.text() and not at.preview.use.isEnabled()
    at.click(at.preview.answers["point"])
    assert not at.preview.question.isVisible()
    at.pick(at.preview.styles["decimal"].list, "comma")
    at.qtbot.keyClick(at.preview.x_columns.lists[0], Key.Key_End)
    at.settle()
    data = at.use()
    assert (data.x.tolist(), data.y.tolist()) == ([7, 9, 2], [1.2, 2.4, 3.1])


def test_the_cells_in_use_are_coloured_and_plotted(opened):
    at = opened("Run 7\nt,v,w\n1,5,9\n2,NA,8\n4,7,3\n")
    assert (at.coloured(X), at.coloured(Y)) == (["1", "4"], ["5", "7"])
    assert sorted(at.preview.chart.points.getData()[1]) == [5, 7]
    assert "Not used: “w”" in at.preview.notes.text()
    at.pick(at.preview.y_columns.lists[0], "t")
    assert (at.coloured(X), at.coloured(Y)) == (["5", "7"], ["1", "4"])


def test_another_table_by_its_button_a_click_or_the_list(opened):
    at = opened(TWO_RUNS)
    at.click(at.preview.answers["1"])
    assert at.coloured(Y) == ["2", "4", "7", "8"]
    at.drag((8, 1))
    assert at.coloured(Y) == ["5", "6", "9"]
    at.pick(at.preview.bar.table.list, "All")
    assert len(at.use()) == 7


def test_dragged_or_typed_cells_keep_their_header_and_are_remembered(opened):
    at = opened(TWO_RUNS)
    at.drag((2, 0), (4, 1))
    assert (at.preview.bar.cells.text(), at.coloured(Y)) == ("A3:B5", ["4", "7", "8"])
    for text, problem in (("nonsense", "B4:G5"), ("h1:k9", "no numbers"), ("a2:b4", "")):
        at.preview.bar.cells.selectAll()
        at.qtbot.keyClicks(at.preview.bar.cells, text)
        at.qtbot.keyClick(at.preview.bar.cells, Key.Key_Return)
        at.settle()
        assert at.preview.isVisible() and problem in at.preview.problem.text()
    data = at.use()
    assert (data.y.tolist(), data.y_names) == ([2, 4, 7], ("v",))
    at.user.window.importer.revisit()
    assert Previewer(at.user).coloured(Y) == ["2", "4", "7"]


def test_cells_by_keyboard(opened):
    at = opened(TWO_RUNS)
    sheet = at.preview.sheet
    sheet.setCurrentIndex(sheet.model().index(1, 0))
    at.qtbot.keyPress(sheet, Key.Key_Shift)
    for key in (Key.Key_Right, Key.Key_Down, Key.Key_Down):
        at.qtbot.keyPress(sheet, key, Qt.KeyboardModifier.ShiftModifier)
    at.qtbot.keyRelease(sheet, Key.Key_Shift)
    at.settle()
    assert at.coloured(Y) == ["2", "4", "7"]


def test_switching_between_columns_rows_and_grid(opened):
    at = opened(GRID)
    for layout, y in (("rows", ["5", "6", "8"]), ("columns", ["5", "7", "8"])):
        at.click(at.preview.bar.layouts[layout])
        at.pick(at.preview.x_columns.lists[0], "T")
        at.pick(at.preview.y_columns.lists[0], "· 1")
        assert at.coloured(Y) == y
    at.click(at.preview.bar.layouts["grid"])
    assert at.coloured(X) == ["10", "20", "40", "1", "2", "3"]
    data = at.use()
    assert (data.x[:4].tolist(), data.x_names) == ([[1, 10], [1, 20], [1, 40], [2, 10]], ("T", "p"))


def test_inputs_are_added_and_removed(opened):
    at = opened("a,b,c,d\n5,2,3,1\n4,5,7,1\n9,1,2,4\n")
    for _twice in range(2):
        at.click(at.preview.x_columns.more)
    assert not at.preview.x_columns.more.isEnabled()
    at.pick(at.preview.x_columns.lists[1], "remove")
    assert at.use().x_names == ("a", "d")


def test_another_encoding(opened):
    at = opened("время,ток,вес\n5,2,3\n6,5,7\n8,1,2\n".encode("cp1251"))
    at.pick(at.preview.styles["encoding"].list, "cp1251")
    assert at.use().x_names == ("время",)


def test_another_sheet_even_after_one_without_a_table(opened):
    def add_sheets(first):
        first.parent.create_sheet("notes").append(["words"])
        second = first.parent.create_sheet("second")
        for row in ([1, 9], [2, 7], [3, 2]):
            second.append(row)

    at = opened(xlsx([["t", "v"], [1, 2], [2, 5]], add_sheets))
    at.pick(at.preview.bar.sheet.list, "notes")
    assert "no rows of numbers" in at.preview.problem.text() and not at.preview.use.isEnabled()
    at.pick(at.preview.bar.sheet.list, "second")
    assert at.use().y.tolist() == [9, 7, 2]


def test_a_refusal_is_no_dead_end(opened):
    at = opened("t,v\n0,5,1,25\n1,5,2,75\n2,5,4,50\n")
    assert "4 cells" in at.preview.question.text()
    at.drag((1, 2), (3, 3))
    assert at.use().y.tolist() == [25, 75, 50]


def test_a_pasted_lab_sheet_in_rows_just_opens(user):
    QApplication.clipboard().setText("U/V\t1\t2\t3\t4\nI/mA\t2\t4\t7\t9\n")
    assert user.do("paste").data.y.tolist() == [2, 4, 7, 9] and not user.window.importer.preview
