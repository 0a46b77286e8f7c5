"""Times one call of the peer for common.R. Usage: python peer.py WORK FOLDER"""

import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path

import numpy as np
import ot
from sklearn.neighbors import KNeighborsClassifier


def uniform(cost, a=None, b=None):
    return (ot.unif(cost.shape[0]), ot.unif(cost.shape[1])) if a is None else (a, b)


def exact(cost, a=None, b=None):
    return {"plan": ot.emd(*uniform(cost, a, b), cost, numItermax=2**62)}


def sinkhorn(cost, entropy, a=None, b=None):
    weights = uniform(cost, a, b)
    return {"plan": ot.sinkhorn(*weights, cost, entropy, stopThr=1e-9, numItermax=20000)}


def group_lasso(cost, labels, entropy, eta):
    a, b = uniform(cost)
    return {"plan": ot.da.sinkhorn_l1l2_gl(a, labels.astype(int), b, cost, entropy, eta)}


def lpl1(cost, labels, entropy, eta):
    a, b = uniform(cost)
    return {"plan": ot.da.sinkhorn_lpl1_mm(a, labels.astype(int), b, cost, entropy, eta)}


def laplacian(cost, x, y, eta):
    options = dict(sim_param=8, eta=eta, numItermax=20, numInnerItermax=2**62)
    return {"plan": ot.da.emd_laplace(*uniform(cost), x, y, cost, **options)}


def linear_map(x, y, mu, eta):
    plan, coefficients = ot.mapping.joint_OT_mapping_linear(x, y, mu, eta, bias=True, numItermax=10)
    return {"plan": plan, "coefficients": coefficients}


def rbf_map(x, y, mu, eta, sigma):
    plan, coefficients = ot.mapping.joint_OT_mapping_kernel(x, y, mu, eta, sigma=sigma, numItermax=10)
    return {"plan": plan, "coefficients": coefficients}


def tune(x, y, labels, folds, entropy, eta):
    """Circular validation of the group lasso, with each cost computed once."""
    plans = []
    for fold in (1, 2):
        train, held = x[folds != fold], x[folds == fold]
        cost = ot.dist(train, y)
        cost /= cost.max()
        nearest = ot.dist(held, train).argmin(1)
        for candidate in zip(entropy, eta):
            plan = group_lasso(cost, labels[folds != fold], *candidate)["plan"]
            moved = plan @ y / plan.sum(1, keepdims=True)
            pseudo = labels[folds != fold][ot.dist(y, moved).argmin(1)]
            back = pseudo[ot.dist(held + (moved - train)[nearest], y).argmin(1)]
            np.mean(back == labels[folds == fold])
            plans.append(plan)
    return {f"plan{k + 1}": plan for k, plan in enumerate(plans)}


def lpl1_fit(x, y, labels):
    ot.da.SinkhornLpl1Transport().fit(Xs=x, ys=labels.astype(int), Xt=y)
    return {}


def exact_from_points(x, y):
    cost = ot.dist(x, y)
    return {"cost": ot.emd2(*uniform(cost), cost, numItermax=2**62)}


def cost(x, y):
    return {"value": ot.dist(x, y)}


def distance(x, y):
    if x.shape[1] == 1:
        return {"value": ot.emd2_1d(x, y) ** 0.5}
    return {"value": exact_from_points(x, y)["cost"] ** 0.5}


def entropic_optimum(x, y, entropy):
    """The dual value, which is right long before the marginals are."""
    cost = ot.dist(x, y)
    a, b = uniform(cost)
    log = ot.sinkhorn(a, b, cost, entropy, stopThr=1e-6, numItermax=20000, log=True)[1]
    return entropy * (a @ np.log(log["u"] / a) + b @ np.log(log["v"] / b))


def divergence(x, y, entropy):
    """POT's empirical_sinkhorn_divergence() makes these solves, but drops their entropy terms."""
    itself = entropic_optimum(x, x, entropy) + entropic_optimum(y, y, entropy)
    return {"value": (entropic_optimum(x, y, entropy) - itself / 2) ** 0.5}


def sliced(x, y, directions):
    return {"value": ot.sliced_wasserstein_distance(x, y, projections=directions)}


def partial(cost, mass):
    return {"plan": ot.partial.partial_wasserstein(*uniform(cost), cost, mass, numItermax=2**62)}


def entropic_partial(cost, mass, entropy):
    solve = ot.partial.entropic_partial_wasserstein
    return {"plan": solve(*uniform(cost), cost, entropy, mass, stopThr=1e-9, numItermax=20000)}


def barycentre(x, count, init):
    clouds = np.split(x, int(count))
    weights = [ot.unif(len(cloud)) for cloud in clouds]
    return {"value": ot.lp.free_support_barycenter(clouds, weights, init)}


def all_pairs(x, count, entropy=0, directions=None):
    """On two threads, since POT's solvers release Python's lock."""
    clouds = np.split(x, int(count))

    def between(pair):
        first, second = (clouds[k] for k in pair)
        if directions is not None:
            return sliced(first, second, directions)["value"]
        if entropy == 0:
            return distance(first, second)["value"]
        return (entropic_optimum(first, second, entropy) - sum(own[k] for k in pair) / 2) ** 0.5

    with ThreadPoolExecutor(2) as pool:
        own = list(pool.map(lambda x: entropic_optimum(x, x, entropy), clouds if entropy else []))
        return {"value": list(pool.map(between, combinations(range(len(clouds)), 2)))}


def nearest_neighbour(x, labels):
    return KNeighborsClassifier(1).fit(x, labels)


def adapted(transport, x, y, labels):
    """What ot_adapt() does: fit, move the source, and train a learner on it."""
    moved = transport.fit(Xs=x, Xt=y).transform(Xs=x)
    nearest_neighbour(moved, labels)
    return {"value": moved}


def fit_exact(x, y, labels):
    if x.shape[1] > 1:
        return adapted(ot.da.EMDTransport(max_iter=2**62), x, y, labels)
    moved = len(x) * (ot.emd_1d(x, y, dense=False) @ y)
    nearest_neighbour(moved, labels)
    return {"value": moved}


def fit_sinkhorn(x, y, labels):
    options = dict(method="sinkhorn", out_of_sample_map="ferradans", tol=1e-9, max_iter=20000)
    return adapted(ot.da.SinkhornTransport(0.01, norm="max", **options), x, y, labels)


def fit_gaussian(x, y, labels):
    return adapted(ot.da.LinearTransport(), x, y, labels)


# These two fit first, and return what is to be timed.
def predict_row(x, y, labels):
    learner = nearest_neighbour(x, labels)
    return lambda: {"value": learner.predict(y)}


def transform_row(x, y):
    transport = ot.da.EMDTransport(max_iter=2**62).fit(Xs=x, Xt=y)
    row = x[:1] + 0.01
    return lambda: {"value": transport.transform(Xs=row)}


def clone(source, target, mask):
    import cv2

    middle = (mask.shape[1] // 2, mask.shape[0] // 2)
    cv2.seamlessClone(source, target, mask.copy(), middle, cv2.NORMAL_CLONE)
    return {}


def eight_bit(planes):
    """A square picture whose channels came side by side."""
    stacked = np.stack(np.hsplit(planes, planes.shape[1] // planes.shape[0]), axis=2)
    return np.round(255 * stacked).astype(np.uint8)


def read(path):
    numbers = np.fromfile(path)
    values = numbers[2:].reshape(int(numbers[1]), int(numbers[0])).T
    if path.stem in ("x", "y"):
        return np.ascontiguousarray(values)
    return values.item() if values.size == 1 else np.ascontiguousarray(values.squeeze())


def write(path, value):
    value = np.atleast_2d(np.asarray(value, dtype=float))
    np.concatenate([value.shape, value.T.ravel()]).tofile(path)


def megabytes(field):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6


def main(work, folder):
    warnings.simplefilter("ignore")
    inputs = {path.stem: read(path) for path in folder.glob("*.in")}
    if work is clone:
        inputs = {name: eight_bit(planes) for name, planes in inputs.items()}
    run = work(**inputs) if work in (predict_row, transform_row) else lambda: work(**inputs)
    Path("/proc/self/clear_refs").write_text("5")
    before, times = megabytes("VmRSS"), []
    while (len(times) < 7 and sum(times) < 5) or (len(times) < 1000 and sum(times) < 0.5):
        started = time.perf_counter()
        outputs = run()
        times.append(time.perf_counter() - started)
        if len(times) == 1:
            added = megabytes("VmHWM") - before
    seconds = np.mean(times) if len(times) > 7 else np.median(times)
    for name, value in {**outputs, "seconds": seconds, "megabytes": added}.items():
        write(folder / f"{name}.out", value)


if __name__ == "__main__":
    main(globals()[sys.argv[1]], Path(sys.argv[2]))
