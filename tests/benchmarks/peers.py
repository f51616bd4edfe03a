"""What Best fit is compared with. Each takes x and y, and returns a function that predicts."""

import warnings

import numpy as np
from catboost import CatBoostRegressor
from scipy.interpolate import LinearNDInterpolator, make_smoothing_spline
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel


def columns(x):
    return np.reshape(x, (len(x), -1))


def gaussian_process(x, y):
    """The likelier of RBF and Matérn 5/2, with a length for each input and the noise fitted too."""
    x = columns(x)
    centre, spread, models = x.mean(axis=0), x.std(axis=0), []
    lengths, bounds = np.ones(x.shape[1]), (1e-3, 1e3)
    for shape in (RBF(lengths, bounds), Matern(lengths, bounds, nu=2.5)):
        kernel = ConstantKernel(1, (1e-3, 1e5)) * shape + WhiteKernel(1e-2, (1e-10, 10))
        model = GaussianProcessRegressor(
            kernel, normalize_y=True, n_restarts_optimizer=4 * (len(x) < 200), random_state=0
        )
        with warnings.catch_warnings(action="ignore"):
            models.append(model.fit((x - centre) / spread, y))
    best = max(models, key=lambda model: model.log_marginal_likelihood_value_)
    return lambda at: best.predict((columns(at) - centre) / spread)


def _means(x, y):
    places, groups, counts = np.unique(x, return_inverse=True, return_counts=True)
    return places, np.bincount(groups, y) / counts, counts


def spline(x, y):
    places, means, counts = _means(x, y)
    unit = np.ptp(x) / len(places)  # SciPy's search for the smoothness suits a spacing near 1
    fitted = make_smoothing_spline(places / unit, means, w=counts)
    return lambda at: fitted(at / unit)


def linear(x, y):
    if x.ndim == 1:
        return lambda at: np.interp(at, *_means(x, y)[:2])
    return LinearNDInterpolator(x, y, rescale=True)


def catboost(x, y):
    model = CatBoostRegressor(verbose=0, allow_writing_files=False, thread_count=1).fit(columns(x), y)
    return lambda at: model.predict(columns(at))


def suited_to(problem):
    one_input = problem.x.ndim == 1
    peers = {"GP": gaussian_process, "CatBoost": catboost}
    if one_input:
        peers["spline"] = spline
    if one_input or problem.kind == "grid":
        peers["linear"] = linear
    return peers
