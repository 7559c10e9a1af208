"""Time-series covariances from their matrix definitions, sharing no code with the package."""

from fractions import Fraction

from support.oracle import ExactLeastSquares, mp, to_mpf


def make_design_matrix(rows, k):
    """Return the design for (weight, x, residual) rows, each scaled by √weight."""
    return mp.matrix([[mp.sqrt(to_mpf(w)) * v for v in (1, to_mpf(x))[-k:]] for w, x, _ in rows])


def get_used_rows(expected):
    return [row for row in zip(expected.w, expected.x, expected.residuals, strict=True) if row[0]]


def compute_trace(matrix):
    return sum(matrix[i, i] for i in range(matrix.rows))


def compute_batch_means_covariance(expected):
    """Return V, df and ρ for an `ExactLeastSquares`. V is None where it is undefined."""
    rows, k = get_used_rows(expected), 2 - expected.through_origin
    ranks = {x: j for j, x in enumerate(sorted({x for _, x, _ in rows}))}
    m = min(len(ranks), 20)
    batches, means = [[] for _ in range(m)], []
    for row in rows:
        batches[ranks[row[1]] * m // len(ranks)].append(row)
    for batch in batches:
        total = sum(row[0] for row in batch)
        means.append((total, *(sum(row[0] * row[i] for row in batch) / total for i in (1, 2))))
    if m <= k or not any(residual for *_, residual in means):
        return (None if m <= k or expected.rss else mp.zeros(k)), m - k, 0
    z, e = make_design_matrix(means, k), [mp.sqrt(to_mpf(w)) * to_mpf(r) for w, _, r in means]
    r = mp.fdot(e[1:], e[:-1]) / mp.fdot(e, e)
    rho = min(max(r + (2 + 4 * r) / m, 0), 1 - mp.mpf(1) / m, mp.mpf(2) / 3)
    powers = [rho**j for j in range(m)]
    omega = mp.matrix([[powers[abs(i - j)] for j in range(m)] for i in range(m)])
    bread = mp.inverse(z.T * z)
    hat = bread * (z.T * omega * z)
    inflation = (hat * bread)[k - 1, k - 1] / bread[k - 1, k - 1]
    v = hat * bread * (mp.fdot(e, e) / (m - compute_trace(hat)))
    return v, max(m / max(inflation, 1) - k, 1), rho


def compute_new_observation_variance(expected, v):
    """Return (RSS + trace(ZᵀWZ·V))/n."""
    z = make_design_matrix(get_used_rows(expected), v.rows)
    return (to_mpf(expected.rss) + compute_trace(z.T * z * v)) / expected.n


def compute_mean_variance(v, x):
    row = mp.matrix([[1, x][-v.rows :]])
    return (row * v * row.T)[0, 0]


def compute_rank_inflation(x, residuals):
    """Return q, the variance inflation of the residuals' midranks (None if undefined), and df."""
    midranks = [
        sum(r < e for r in residuals) + Fraction(residuals.count(e) + 1, 2) for e in residuals
    ]
    expected = ExactLeastSquares(x, midranks)
    v, df, _ = compute_batch_means_covariance(expected)
    if v is None or not expected.rss:
        return None, df
    return v[1, 1] / to_mpf(expected.rss / expected.df / expected.sxx), df
