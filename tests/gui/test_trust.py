import numpy as np
import pytest
from PySide6.QtCore import QPoint

import bpfit
from bpfit.core.rows import Role
from bpfit.gui.window.banner import Banner

X = np.linspace(0, 6, 50)
Y = np.log1p(X) + np.random.default_rng(0).normal(0, 0.05, 50)


def table(path, header, *columns):
    np.savetxt(path, np.column_stack(columns), "%.17g", ",", header=header, comments="")
    return path


@pytest.fixture
def measured(launch, tmp_path):
    user = launch(table(tmp_path / "cell.csv", "t,u", X, Y))
    user.wait(lambda: user.window.fitter.choice)
    with_band(user)
    return user


def with_band(user):
    user.settle()
    user.wait(lambda: user.experiment.frame.band)
    user.window.canvas.repaint()
    return user.experiment.frame.band


def pixel(user, x, y):
    projection = user.window.canvas.projection
    return QPoint(int(projection.column(x)), int(projection.row(y)))


def test_measured_data_gets_a_band_that_is_where_python_says(measured):
    user, canvas = measured, measured.window.canvas
    low, high = bpfit.fit(X, Y).interval(2.0)
    picture, at = user.pixels(canvas.grab().toImage()), pixel(user, 2.02, high)
    assert picture[at.y() + 3, at.x(), 0] > 40 > picture[at.y() - 3, at.x(), 0]
    user.qtbot.mouseMove(canvas.viewport(), pixel(user, 2.0, 1.8))
    assert canvas.readout().endswith(f"± {(high - low) / 2:.2g}") and " y " not in canvas.readout()
    assert user.window.commands["band"].isChecked()
    user.do("band")
    assert canvas.band is None
    user.do("formula")
    assert not user.window.commands["band"].isChecked()


def test_it_says_why_there_is_no_band(measured):
    measured.experiment.change(loss="huber")
    measured.settle()
    assert "squared loss" in measured.experiment.frame.no_band


def test_a_click_leaves_a_point_out_and_another_takes_it_back(measured):
    user, before, at = measured, measured.experiment.fit, pixel(measured, X[49], Y[49])
    user.click(user.window.canvas, at)
    fit = user.settle()
    assert (fit.data.left_out.tolist(), fit.data.source) == ([49], "cell.csv")
    assert np.array_equal(fit.weights, bpfit.train(X[:49], Y[:49], **dict(fit.settings)).weights)
    assert Role.LEFT_OUT in user.window.canvas.points.by_role and user.window.importer.can_revisit()
    user.click(user.window.canvas, at)
    assert np.array_equal(user.settle().weights, before.weights)
    user.click(user.window.canvas, at - QPoint(0, -200))
    assert not len(user.settle().data.left_out)


def test_a_click_takes_one_outlier_back_and_leaves_the_others_out(launch, tmp_path):
    user = launch(table(tmp_path / "cell.csv", "t,u", X, Y + (np.arange(50) == 9) - (np.arange(50) == 30)))
    user.wait(lambda: user.window.fitter.choice)
    assert user.settle().outliers.tolist() == [9, 30]
    user.window.canvas.click_row(9, is_near=True)
    assert user.settle().rows.having(Role.LEFT_OUT).tolist() == [30]


def test_a_test_set_from_a_share_or_a_file(measured, tmp_path):
    user, field, weights = measured, measured.window.panel.data.test_set, measured.experiment.fit.weights
    user.window.importer.open_test_file(table(tmp_path / "check.csv", "u,t", [1, 2, 3], [1.5, 4, 7]))
    user.wait(lambda: user.experiment.data.test_rows)
    assert np.array_equal(user.settle().weights, weights) and field.entry.text() == "check.csv"
    assert len(user.window.panel.loss_plot.test.getData()[0]) == user.experiment.fit.epoch
    user.type(field, "20%")
    assert [score.count for score in bpfit.api.scores(user.settle())] == [40, 10]
    user.type(field, "1%")
    assert "too few" in field.problem.text()
    user.type(field, "")
    assert np.array_equal(user.settle().weights, weights)


def test_the_preview_offers_a_column_of_uncertainties(launch, tmp_path):
    user = launch(table(tmp_path / "cell.csv", "t,u,error", X, Y, 0.05 + X / 50))
    user.wait(lambda: user.window.importer.preview)
    preview = user.window.importer.preview
    preview.sigma.list.setCurrentIndex(1)
    preview.sigma.list.activated.emit(1)
    user.wait(preview.use.isEnabled)
    user.click(preview.use)
    user.wait(lambda: user.window.fitter.choice)
    with_band(user)
    (bars,) = [each for each in user.window.canvas.data_layer.series if each.look.shape == "bars"]
    assert bars.y - bars.low == pytest.approx(2 * (0.05 + X / 50))


def test_the_errors_tab(measured):
    measured.do("errors")
    page = measured.window.inspector.pages[3]
    measured.wait(page.conclusion.text)
    expected = bpfit.fit(X, Y).baselines()
    assert [figure.text() for _name, figure in page.cells] == [f"{each.rmse[0]:.3g}" for each in expected.results]
    assert page.histogram.counts[Role.TRAINING].sum() == 50


def test_the_look_up_tab(measured, tmp_path):
    user, model = measured, bpfit.fit(X, Y)
    user.do("look_up")
    page = user.window.inspector.pages[4]

    user.wait(page.forwards.entries[0].hasFocus)

    def ask(question, text):
        question.entries[0].selectAll()
        user.qtbot.keyClicks(question.entries[0], text)
        return question.answer.text() + question.problem.text()

    assert f"u = {model.predict(np.pi):.7g}" in ask(page.forwards, "pi")
    assert f"t = {model.solve(1.5):.7g}" in ask(page.backwards, "1.5")
    assert "No t in the data's range" in ask(page.backwards, "9")
    page.answer_table(table(tmp_path / "new.csv", "t", [1, 2]))
    user.settle()
    (written,) = tmp_path.glob("BPFit/*/new.csv")
    found = np.loadtxt(written, delimiter=",", skiprows=1, encoding="utf-8-sig")
    assert pytest.approx(np.array([model.predict([1, 2]), *model.interval([1, 2])])) == found[:, 1:].T


def test_the_true_function_shows_behind_noisy_points_only(user):
    def names():
        return [name for name, _look in user.window.canvas.legend_entries()]

    assert not names()
    user.window.panel.data.formula.fields["noise"].commit("0.1")
    user.settle()
    assert "True function" in names()


def test_look_up_suggests_a_plain_zero(user):
    user.window.inspect(4)
    page = user.window.inspector.pages[4]
    user.wait(lambda: page.forwards.entries)
    assert page.forwards.entries[0].text() == "0"


def test_each_branch_of_a_sweep_is_offered(launch, tmp_path):
    x = np.append(X, X[::-1])
    user = launch(table(tmp_path / "loop.csv", "t,u", x, np.append(Y, Y[::-1] + 1)))
    user.wait(lambda: user.window.fitter.choice)
    user.settle()
    banner = user.window.findChild(Banner)
    assert "t turns back" in banner.text.text()
    for name, height in (("falling", 1), ("rising", 0)):
        user.click(banner.branches[name])
        user.wait(lambda: user.window.fitter.choice)
        assert user.settle().predict(3) == pytest.approx(np.log(4) + height, abs=0.05)
        assert "Only the way" in banner.text.text() and not banner.branches[name].isVisible()
