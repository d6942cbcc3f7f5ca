from typing import Any

import pytest
import studio


@pytest.fixture(autouse=True)
def scene() -> Any:
    return studio.empty_scene()
