"""The SQLAlchemy dialect for Colonnade.

>>> engine = sqlalchemy.create_engine("colonnade:///data")  # Or "colonnade://HOST:PORT".

An installed package is found through its entry point. Importing this module registers it too.
"""

from sqlalchemy.dialects import registry

from ._dialect import Dialect

__all__ = ["Dialect"]

registry.register("colonnade", __name__, "Dialect")
registry.register("colonnade.native", __name__, "Dialect")
