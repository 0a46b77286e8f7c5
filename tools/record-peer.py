"""POT's side of record-peer.R. Usage: python record-peer.py FOLDER FIXTURE"""

import sys
from pathlib import Path

import numpy as np
import ot

x, y, z, a, b, directions = (
    np.loadtxt(Path(sys.argv[1]) / name) for name in ("x", "y", "z", "a", "b", "directions")
)
cost = ot.dist(x, y)
even = ot.unif(len(x)), ot.unif(len(y))


def divergence(metric, entropy):
    def optimum(x, y, a, b):
        cost = ot.dist(x, y, metric)
        return ot.solve(cost, a, b, reg=entropy, reg_type="KL", tol=1e-13, max_iter=10**5).value

    return optimum(x, y, a, b) - (optimum(x, x, a, a) + optimum(y, y, b, b)) / 2


def entropic_partial(entropy, mass):
    plan = ot.partial.entropic_partial_wasserstein(*even, cost, entropy, mass, 10**5, 1e-15)
    return np.sum(plan * cost)


def barycentre_objective():
    clouds, shares = [x, y, z], np.array([0.5, 0.3, 0.2])
    weights = [a, b, ot.unif(len(z))]
    points = ot.lp.free_support_barycenter(clouds, weights, z[:12], weights=shares)
    costs = [ot.emd2(ot.unif(12), w, ot.dist(points, cloud)) for cloud, w in zip(clouds, weights)]
    return shares @ costs


values = {"barycentre": barycentre_objective()}
for entropy in (0.5, 5):
    values[f"divergence 1 {entropy}"] = divergence("euclidean", entropy)
    values[f"divergence 2 {entropy}"] = divergence("sqeuclidean", entropy)
for p in (1, 2, 3):
    values[f"sliced {p}"] = ot.sliced_wasserstein_distance(x, y, a, b, p=p, projections=directions)
    values[f"even sliced {p}"] = ot.sliced_wasserstein_distance(x, y, p=p, projections=directions)
for mass in (0.3, 0.9):
    values[f"partial {mass}"] = ot.partial.partial_wasserstein2(a, b, cost, mass)
    values[f"entropic partial {mass}"] = entropic_partial(0.5, mass)
rows = [f"{name},{float(value):.15g}\n" for name, value in values.items()]
Path(sys.argv[2]).write_text("case,value\n" + "".join(rows))
