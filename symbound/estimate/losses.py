"""The matrix of losses of fitted models, such as scikit-learn's, on a sample."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from symbound.support.errors import InputError

Loss = Callable[[Any, Any], Any]

_NAMED: dict[str, Loss] = {
    "zero_one": lambda truth, guess: truth != guess,
    "absolute": lambda truth, guess: np.abs(np.subtract(truth, guess, dtype=np.float64)),
    "squared": lambda truth, guess: np.subtract(truth, guess, dtype=np.float64) ** 2,
}


def are_models(data: Any) -> bool:
    return isinstance(data, list | tuple) and any(hasattr(item, "predict") for item in data)


def loss_rows(models: Sequence[Any], sample: Any, loss: str | Loss | None) -> list[Any]:
    """One row for each model. `sample` is (X, y)."""
    if not isinstance(sample, tuple | list) or len(sample) != 2:
        raise InputError("fitted models need the examples to try them on: sample=(X, y)")
    if loss is None and not all(hasattr(model, "classes_") for model in models):
        raise InputError(
            "not every model is a fitted classifier: fit them, or choose a loss= from "
            + ", ".join(_NAMED)
        )
    measure = loss if callable(loss) else _NAMED.get(str(loss or "zero_one"))
    if measure is None:
        raise InputError(f"loss= is a function, or one of {', '.join(_NAMED)}")
    points, truth = sample[0], _flat(sample[1])
    rows = []
    for number, model in enumerate(models, 1):
        try:
            guess = _flat(model.predict(points))
            if guess.shape != truth.shape:
                raise ValueError(f"it predicts shape {guess.shape}, but y has shape {truth.shape}")
            row = np.asarray(measure(truth, guess))
        except (AttributeError, TypeError, ValueError) as error:
            raise InputError(f"model {number}: {error}") from error
        if row.shape != truth.shape[:1]:
            raise InputError(f"the loss must give one number per example, not shape {row.shape}")
        rows.append(row)
    return rows


def _flat(values: Any) -> Any:
    array = np.asarray(values)
    return array[:, 0] if array.shape[1:] == (1,) else array
