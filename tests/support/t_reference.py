"""Stored mpmath values of Student's t. To rebuild, in tests/: python -m support.t_reference"""

import json

from support import DATA_DIRECTORY
from support.oracle import compute_t_tail, mp

REFERENCE_PATH = DATA_DIRECTORY / "student-t.json"
DEGREES_OF_FREEDOM = [1, 2, 3, 6, 7, 10, 30, 99, 100, 1000, 10**5, 10**9]
T_VALUES = [1e-9, 0.5, 0.999, 1, 1.5, 2.4999, 2.5, 3, 4, 6, 10, 20, 37, 1e3, 1e30, 1e299]
P_VALUES = [0.999999, 0.5, 0.3, 0.05, 0.012, 1e-3, 1e-15, 1e-100, 1e-300]
DIGIT_COUNT = 20


def load_t_reference(table, df):
    """Return the (t, p) pairs of table "tail", or the (p, t) pairs of table "quantile"."""
    values = json.loads(REFERENCE_PATH.read_text(encoding="utf-8"))[table][str(df)]
    return [(float(argument), mp.mpf(value)) for argument, value in values.items()]


def _solve_t_quantile(p, df):
    """Return the t with P(|T| > t) = p, by the secant method on log-log axes."""
    log_p = mp.log(p)
    start = mp.log(df * mp.expm1(-2 * log_p / df)) / 2
    log_t = mp.findroot(
        lambda u: mp.log(compute_t_tail(mp.exp(u), df)) - log_p, (start, start - 0.01), tol=1e-20
    )
    t, margin = mp.exp(log_t), mp.mpf(1e-17)
    assert compute_t_tail(t * (1 + margin), df) < p < compute_t_tail(t * (1 - margin), df)
    return t


def main():
    tables = {"tail": {}, "quantile": {}}
    for df in DEGREES_OF_FREEDOM:
        tables["tail"][df] = {
            t: mp.nstr(compute_t_tail(t, df), DIGIT_COUNT) for t in T_VALUES if t < 40 or df <= 1000
        }
        tables["quantile"][df] = {
            p: mp.nstr(_solve_t_quantile(p, df), DIGIT_COUNT) for p in P_VALUES
        }
    REFERENCE_PATH.write_text(json.dumps(tables, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
