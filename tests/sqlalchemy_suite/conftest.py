import pytest

import colonnade.sqlalchemy  # noqa: F401  It registers the dialect.

pytest.register_assert_rewrite("sqlalchemy.testing.assertions")

from sqlalchemy.testing.plugin.pytestplugin import *  # noqa: E402, F403
