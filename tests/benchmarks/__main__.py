"""Print the benchmark tables: python tests/benchmarks [TABLE ...]"""

import platform
import sys

import accuracy
import peers
import rejection_rates
import survey

TABLES = {
    "fitting": peers.measure_fitting,
    "script": peers.measure_script,
    "inputs": survey.measure_inputs,
    "inference": peers.measure_inference,
    "readings": survey.measure_outputs,
    "streams": peers.measure_streaming,
    "robust": peers.measure_robust,
    "shapes": survey.measure_shapes,
    "growth": survey.measure_growth,
    "memory": survey.measure_memory,
    "accuracy": accuracy.measure_accuracy,
    "rejections": rejection_rates.measure_rejections,
    "heteroscedasticity": rejection_rates.measure_heteroscedasticity,
    "cycles": rejection_rates.measure_cycles,
    "m3": rejection_rates.measure_m3_coverage,
    "deming": rejection_rates.measure_deming,
    "coverage": rejection_rates.measure_coverage,
    "warnings": rejection_rates.measure_warnings,
    "trends": rejection_rates.measure_real_series,
    "everything": survey.measure_entry_points,
}

if set(sys.argv[1:]) - set(TABLES):
    sys.exit(f"Choose tables from: {' '.join(TABLES)}")
print(f"Python {platform.python_version()}. Speed is the peer's time divided by simplereg's.")
for name in sys.argv[1:] or TABLES:
    TABLES[name]()
