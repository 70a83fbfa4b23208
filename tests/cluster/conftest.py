import uuid

import pytest


@pytest.fixture
def database():
    return f"test-{uuid.uuid4()}"
