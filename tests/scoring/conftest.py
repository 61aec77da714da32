from functools import cache

import pytest

import gsiqa
from tests.scoring.pictures import write_weights


@pytest.fixture(scope="session")
def weights(tmp_path_factory):
    return write_weights(tmp_path_factory.mktemp("weights"))


@pytest.fixture(scope="session")
def metric(weights):
    return cache(lambda name: gsiqa.load(name, "cpu", weights=weights))
