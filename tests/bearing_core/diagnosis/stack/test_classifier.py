import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bearing_core import StackClassifier

GROUPS = np.arange(120) % 12


def test_groups_keep_a_bearings_own_signature_from_passing_for_its_class():
    random = np.random.default_rng(0)
    signatures = 5 * random.normal(size=(12, 1, 8))
    X, y = signatures[GROUPS] + random.normal(size=(120, 4, 8)), GROUPS % 2
    assert StackClassifier().fit(X, y).out_of_fold_accuracy_ > 0.9
    assert StackClassifier().fit(X, y, groups=GROUPS).out_of_fold_accuracy_ < 0.7


def test_it_learns_the_order_of_steps_and_keeps_any_labels():
    y = np.array(["rising", "falling"])[GROUPS % 2]
    X = np.random.default_rng(1).normal(0, 0.3, (120, 6, 2))
    X[..., 1] += np.where(y == "rising", 1, -1)[:, None] * np.linspace(-1, 1, 6)
    fitted = pickle.loads(pickle.dumps(StackClassifier().fit(X[:96], y[:96], groups=GROUPS[:96])))
    assert fitted.predict(X[96:]).tolist() == y[96:].tolist()
    np.testing.assert_allclose(fitted.predict_proba(X).sum(axis=1), 1, atol=1e-6)
    with pytest.raises(ValueError, match="features"):
        fitted.predict(X[..., :1])


def test_a_table_goes_through_a_pipeline_and_cross_validation():
    y = GROUPS % 2
    X = pd.DataFrame(np.random.default_rng(2).normal(size=(120, 2)) + np.outer(y, [8, 0]), columns=["a", "b"])
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(StandardScaler(), StackClassifier(selected_features=1).set_fit_request(groups=True))
        assert cross_val_score(pipeline, X, y, cv=GroupKFold(2), params={"groups": GROUPS // 2}).min() > 0.95


@pytest.mark.parametrize(
    ("options", "y", "groups", "message"),
    [
        ({}, [0] * 20, None, "two classes"),
        ({}, [0] * 18 + [7] * 2, None, "class 7 has too few"),
        ({}, [0, 1] * 10, [1, 2], "inconsistent"),
        ({"selected_features": 0}, [0, 1] * 10, None, "selected_features"),
    ],
)
def test_wrong_input_is_refused(options, y, groups, message):
    classifier = StackClassifier(**options)
    with pytest.raises(ValueError, match=message):
        classifier.fit(np.ones((20, 3)), y, groups)
    with pytest.raises(NotFittedError):
        classifier.predict(np.ones((20, 3)))
