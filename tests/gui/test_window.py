import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

import bpfit
from bpfit import cli
from bpfit.core.fit import Ending
from bpfit.core.settings import Settings
from bpfit.gui import preferences
from bpfit.gui.plot.spans import CLASSIC

Key = Qt.Key


def exported(user, tmp_path, key=Key.Key_A):
    before = set(tmp_path.glob("BPFit/*"))
    user.press(key)
    user.wait(lambda: "Exported" in user.window.status.text)
    (folder,) = set(tmp_path.glob("BPFit/*")) - before
    assert str(folder) in user.window.status.text
    return bpfit.load(folder / "fit.bpfit")


def test_it_opens_and_learns_by_itself(launch):
    user, epochs = launch(), []
    assert user.window.canvas.hasFocus()
    user.experiment.playback.shown.connect(lambda: epochs.append(user.experiment.fit.epoch))
    user.wait(lambda: len(epochs) > 4)
    assert np.diff(epochs[:5]).tolist() == [1] * 4
    user.experiment.playback.set_pace(float("inf"))
    assert user.settle().ending is Ending.DONE
    assert len(user.experiment.frame.losses) == 521


def test_axes_and_points_are_at_the_originals_pixels(user):
    user.experiment.seek(0)
    fit = user.settle()
    pixels = user.pixels(user.window.canvas.grab().toImage())
    assert pixels.shape == (800, 1000, 3)
    assert (pixels[400, :20] == 255).all() and (pixels[:150, 500] == 255).all()
    assert pixels[[399, 401], 10].max() < 50 and (pixels[50:90, [499, 501]] == 0).all()
    assert pixels[100, 700].tolist() == [0, 0, 0]

    def colours(x, y):
        return {
            tuple(colour) for colour in pixels[np.rint(400 - 200 * y).astype(int), np.rint(500 + 75 * x).astype(int)]
        }

    x, y, grid = fit.data.x, fit.data.y, fit.data.recipe.prediction_points()[0]
    clear = abs(y - fit.predict(x)) > 0.1
    assert colours(x[clear], y[clear]) == {(0xFF, 0xFF, 0x55)}
    assert colours(grid, fit.predict(grid)) == {(0xAA, 0, 0)}


def test_tweak_then_press_a_key(user, tmp_path):
    editor = user.window.panel.settings
    user.type(editor.layers.rows[0], "7")
    assert exported(user, tmp_path).settings.hidden == (7,)
    user.click(editor.layers.add_button)
    assert exported(user, tmp_path, Key.Key_5).settings.hidden == (7, 7)
    user.field("epochs").entry.setFocus()
    user.click(user.field("learning_rate").slider, QPoint(30, 10))
    assert exported(user, tmp_path, Key.Key_Return).learning_rate < 0.01
    user.type(user.field("epochs"), "33")
    assert exported(user, tmp_path).epoch == 33
    user.click(editor.seed)
    assert exported(user, tmp_path).settings.seed == 1
    user.click(editor.defaults)
    assert exported(user, tmp_path).settings == Settings.of()
    choices = user.field("activation").list
    choices.setFocus()
    choices.showPopup()
    user.qtbot.keyClick(choices.view(), Key.Key_Down)
    user.qtbot.keyClick(choices.view(), Key.Key_Return)
    assert exported(user, tmp_path).settings.activation == "tanh"


def test_the_shortcut_exports_from_a_field_and_key_repeat_does_not(user, tmp_path):
    repeat = QKeyEvent(QEvent.Type.KeyPress, Key.Key_A, Qt.KeyboardModifier.NoModifier, "a", autorep=True)
    QApplication.sendEvent(user.window.canvas, repeat)
    assert not user.window.tasks.active
    user.field("epochs").entry.setFocus()
    assert "E to export" in user.window.canvas.hint()
    user.press(Key.Key_E, Qt.KeyboardModifier.ControlModifier)
    user.settle()
    assert len(list(tmp_path.glob("BPFit/*"))) == 1


def test_window_command_line_and_python_give_the_same_weights(user, tmp_path):
    user.experiment.change(hidden=(6, 4), activation="tanh", seed=3, epochs=90)
    user.experiment.seek(17)
    user.settle()
    fit = user.do("finish")
    cli.main(
        ["train", "--hidden", "6,4", "--activation", "tanh", "--seed", "3", "--epochs", "90", "--out", str(tmp_path)]
    )
    model = bpfit.train(fit.data.x, fit.data.y, hidden=(6, 4), activation="tanh", seed=3, epochs=90)
    assert np.array_equal(fit.weights, model.weights)
    assert np.array_equal(fit.weights, bpfit.load(tmp_path / "fit.bpfit").weights)


def test_a_change_retrains_to_the_epoch_shown_or_to_the_end(user):
    user.experiment.change(epochs=600)
    assert user.settle().epoch == 600
    user.press(Key.Key_Left)
    user.press(Key.Key_Left)
    user.experiment.change(seed=1)
    assert (user.settle().epoch, user.experiment.fit.settings.seed) == (598, 1)
    user.experiment.seek(20)
    user.settle()
    user.press(Key.Key_Space)
    user.experiment.change(seed=2)
    user.wait(lambda: user.experiment.fit.settings.seed == 2)
    assert user.experiment.playing and user.experiment.fit.epoch >= 20
    user.press(Key.Key_Space)
    paused_at = user.experiment.fit.epoch
    assert user.settle().epoch == paused_at


@pytest.mark.parametrize(
    ("name", "text", "cause"), [("learning_rate", "-1", "above 0"), ("activation", "sigmod", "unknown")]
)
def test_a_wrong_entry_is_explained_and_leaves_the_run_alone(user, name, text, cause):
    frame, field = user.experiment.frame, user.field(name)
    user.type(field, text)
    assert field.problem.isVisible() and cause in field.problem.text()
    assert user.experiment.frame is frame and user.experiment.playback.current
    user.press(Key.Key_Escape)
    assert not field.problem.isVisible() and field.entry.text() != text and user.window.canvas.hasFocus()


def test_controls_that_do_not_apply_say_why(user):
    user.experiment.change(optimizer="lm")
    assert not user.field("learning_rate").isEnabled()
    assert "lm" in user.field("learning_rate").toolTip()
    assert user.field("epochs").entry.text() == "60"


def test_divergence_is_reported_and_keeps_a_finite_curve(user):
    user.type(user.field("learning_rate"), "10")
    assert np.isfinite(user.settle().weights).all()
    assert "Diverged" in user.window.status.state.text()
    user.type(user.field("learning_rate"), "auto")
    assert user.settle().epoch == 520


def test_an_unwritable_export_folder_is_named(user, tmp_path):
    (tmp_path / "file").touch()
    preferences.set_export_folder(tmp_path / "file")
    user.press(Key.Key_A)
    user.settle()
    assert f"Cannot write to {tmp_path / 'file'}" in user.window.status.text


def test_zoom_keeps_the_point_under_the_mouse_and_home_returns(user):
    canvas, place = user.window.canvas, QPointF(700, 300)
    before = canvas.projection.values(place)
    user.zoom(place.toTuple(), 3)
    assert canvas.view != CLASSIC and canvas.projection.values(place) == pytest.approx(before)
    user.do("home")
    assert canvas.view == CLASSIC


def test_closing_mid_run_is_clean(user):
    user.experiment.change(hidden=(256, 256), epochs=1_000_000)
    user.wait(lambda: user.experiment.playback.running)
    assert user.window.close()


def test_where_the_screen_allows_the_canvas_opens_at_its_actual_size(user):
    user.window.resize(user.window.sizeHint())
    assert user.window.canvas.size().toTuple() == (1000, 800)
