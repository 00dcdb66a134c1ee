"""From scikit-learn's logistic regression on the breast-cancer data to certificates of its risk.

Both take the 569 patients to be independent draws from one population, and each holds with
probability 0.95. Half of the patients choose the scaling, a first model and the prior. The bounds
are about the other half, which those choices have not seen.
"""

import numpy as np
from scipy.stats import norm
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

import symbound

DELTA = 0.05
SPREAD = 0.25  # the standard deviation of each weight, in the prior and in the posterior

features, labels = load_breast_cancer(return_X_y=True)
early, late = train_test_split(np.arange(len(labels)), test_size=0.5, random_state=0)
x, y = StandardScaler().fit(features[early]).transform(features), 2 * labels - 1
first = LogisticRegression(fit_intercept=False).fit(x[early], y[early])

# For the first model, the late patients are a test set.
errors = int((first.predict(x[late]) != y[late]).sum())
tested = symbound.derive("test_set_bound", set={"m": len(late), "k": errors, "delta": DELTA})
print(f"The first model errs on {errors} of {len(late)} new patients.\n{tested}\n")

# A model of all the patients has no test set left. PAC-Bayes bounds its risk when its weights are
# drawn from a normal distribution around the fitted ones. The prior lies around the first model.
weights = LogisticRegression(fit_intercept=False).fit(x, y).coef_[0]
margins = y[late] * (x[late] @ weights) / np.linalg.norm(x[late], axis=1)
sample_risk = norm.cdf(-margins / SPREAD).mean()
divergence = ((weights - first.coef_[0]) ** 2).sum() / (2 * SPREAD**2)  # by KL_normal_vector

# Both were worked out in floating point, so they are rounded up with room to spare.
q, kl = round(sample_risk + 1e-4, 4), round(divergence + 0.01, 2)
values = {"m": len(late), "q": q, "KL": kl, "delta": DELTA}
randomised = symbound.derive("pac_bayes_certificate", set=values)
print(f"The model of all the patients, with noise in its weights.\n{randomised}")
