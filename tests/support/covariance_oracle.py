"""Time-series covariances from their matrix definitions, sharing no code with the package."""

from fractions import Fraction

from support.oracle import ExactLeastSquares, mp, to_mpf

EDGE_FRACTIONS = [(s + 3 * s**2 - 2 * s**3) / 2 for s in (Fraction(j, 21) for j in range(1, 21))]


def make_design_matrix(rows, k):
    """Return the design for (weight, x, residual) rows, each scaled by √weight."""
    return mp.matrix([[mp.sqrt(to_mpf(w)) * v for v in (1, to_mpf(x))[-k:]] for w, x, _ in rows])


def get_used_rows(expected):
    return [row for row in zip(expected.w, expected.x, expected.residuals, strict=True) if row[0]]


def compute_trace(matrix):
    return sum(matrix[i, i] for i in range(matrix.rows))


def split_into_batches(rows):
    """Group (weight, x, residual) rows by their bin of x, in ascending order."""
    low, high = min(x for _, x, _ in rows), max(x for _, x, _ in rows)
    edges = [low + (high - low) * fraction for fraction in EDGE_FRACTIONS]
    batches = [[] for _ in range(21)]
    for row in rows:
        batches[sum(row[1] >= edge for edge in edges)].append(row)
    return [batch for batch in batches if batch]


def compute_batch_means_covariance(expected):
    """Return V, df and the uncapped ρ for an `ExactLeastSquares`. V is None if it is undefined."""
    rows, k = get_used_rows(expected), 2 - expected.through_origin
    batches, means = split_into_batches(rows), []
    for batch in batches:
        total = sum(row[0] for row in batch)
        x, residual = (sum(row[0] * row[i] for row in batch) / total for i in (1, 2))
        means.append((Fraction(total, len(batch)), x, residual))
    m = len(means)
    if m <= k:
        return None, m - k, 0
    # A fit to the mean residuals has the residuals of a fit to the means, and the coefficients -d.
    w, x, residuals = zip(*means, strict=True)
    batch_fit = ExactLeastSquares(x, residuals, w, expected.through_origin)
    z = make_design_matrix(means, k)
    e = [mp.sqrt(to_mpf(w)) * to_mpf(r) for w, _, r in get_used_rows(batch_fit)]
    estimate = 0
    if batch_fit.rss:
        r = mp.fdot(e[1:], e[:-1]) / mp.fdot(e, e)
        estimate = min(max(r + (2 + 4 * r) / m, 0), 1 - mp.mpf(1) / m)
    powers = [min(estimate, mp.mpf(2) / 3) ** j for j in range(m)]
    omega = mp.matrix([[powers[abs(i - j)] for j in range(m)] for i in range(m)])
    bread = mp.inverse(z.T * z)
    hat = bread * (z.T * omega * z)
    inflation = (hat * bread)[k - 1, k - 1] / bread[k - 1, k - 1]
    d = mp.matrix([to_mpf(batch_fit.intercept), to_mpf(batch_fit.slope)][-k:])
    v = hat * bread * (mp.fdot(e, e) / (m - compute_trace(hat))) + d * d.T
    z = make_design_matrix(rows, k)
    classical = mp.inverse(z.T * z) * to_mpf(expected.rss / expected.df)
    # The margin treats as equal what differs only by mpmath's rounding.
    is_larger = v[k - 1, k - 1] > classical[k - 1, k - 1] * (1 + mp.mpf(2) ** -200)
    return v if is_larger else classical, max(m / max(inflation, 1) - k, 1), estimate


def compute_new_observation_variance(expected, v):
    """Return (RSS + trace(ZᵀWZ·V))/n."""
    z = make_design_matrix(get_used_rows(expected), v.rows)
    return (to_mpf(expected.rss) + compute_trace(z.T * z * v)) / expected.n


def compute_mean_variance(v, x):
    row = mp.matrix([[1, x][-v.rows :]])
    return (row * v * row.T)[0, 0]


def fit_midranks(x, values):
    """Return the slope's t, its variance inflation q and df, or None where they are undefined."""
    midranks = [sum(v < e for v in values) + Fraction(values.count(e) + 1, 2) for e in values]
    expected = ExactLeastSquares(x, midranks)
    v, df, _ = compute_batch_means_covariance(expected)
    if v is None:
        return None, None, df
    if not expected.rss:
        return mp.inf if expected.slope else None, 1, df
    q = v[1, 1] / to_mpf(expected.rss / expected.df / expected.sxx)
    return to_mpf(expected.slope) / mp.sqrt(v[1, 1]), q, df
