import numpy as np
import pytest
import torch

from bearing_core.diagnosis.stack.meta import _relative, class_probabilities
from bearing_core.diagnosis.stack.meta_network import MetaLearner
from bearing_core.domain.errors import Damaged


def test_probabilities_are_those_of_the_torch_module():
    random, module = np.random.default_rng(0), MetaLearner(4)
    weights = {name: random.normal(size=value.shape).astype(np.float32) for name, value in module.state_dict().items()}
    module.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    likelihoods = random.normal(0, 100, (20, 6, 4))
    expected = module(torch.tensor(_relative(likelihoods))).softmax(dim=1).detach().numpy()
    np.testing.assert_allclose(class_probabilities(weights, likelihoods), expected, atol=1e-5)
    with pytest.raises(Damaged):
        class_probabilities(weights, likelihoods[..., :3])
