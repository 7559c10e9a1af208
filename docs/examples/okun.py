"""Okun's law: output grows more slowly in quarters when unemployment rises.

okun.csv holds US quarters from 1959Q2 to 2009Q3. x is the change in the unemployment rate, in
percentage points, and y the change in real GDP, in percent. The data is in the public domain,
and is derived from the macrodata set of statsmodels.
"""

import csv
from pathlib import Path

from simplereg import fit


def load_data() -> tuple[list[float], list[float]]:
    with Path(__file__).with_name("okun.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return [float(row["x"]) for row in rows], [float(row["y"]) for row in rows]


def main() -> None:
    line = fit(*load_data())
    print(f"Okun's law, {line.n} US quarters: GDP growth (y) on the change in unemployment (x)")
    print(line)
    print(f"r = {line.r:.6f}, R-squared = {line.r_squared:.6f}")
    print(f"Standardized: z_y = {line.standardized_slope:.6f} z_x")
    print("Largest residuals:")
    for index in sorted(range(line.n), key=lambda index: -abs(line.residuals[index]))[:3]:
        year, quarter = divmod(1959 * 4 + 1 + index, 4)
        print(f"  {year}Q{quarter + 1}  {line.residuals[index]:+.2f}")


if __name__ == "__main__":
    main()
