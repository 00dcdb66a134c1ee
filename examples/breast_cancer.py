"""From scikit-learn's breast-cancer data to a certified bound on the error of a decision stump.

The class is every stump on the 30 features, which was settled before the data were seen. The
bound takes the 569 patients to be independent draws from one population.
"""

from sklearn.datasets import load_breast_cancer

import symbound

patients = load_breast_cancer(as_frame=True).frame
report = symbound.rademacher(
    patients,
    family="stumps",
    labels="target",
    bound="generalization_empirical_sharp",
    set={"c": 1, "delta": 0.05},
)
print(report)

# The theorem holds for all stumps at once, so it holds for the one that fits best.
error = report.training_error + report.bound.value
print(f"\nWith probability 0.95, the best stump's true error is below {error + 0.0005:.3f}.")
