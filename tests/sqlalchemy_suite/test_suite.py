"""SQLAlchemy's own suite for dialects. features.py names all that is left out of it."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from features import LACKING, TESTS_OF_LACKING
from sqlalchemy import CheckConstraint
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.testing import config, fixtures, suite
from sqlalchemy.testing.suite import *  # noqa: F403


@pytest.fixture(autouse=True)
def skip_what_is_lacking(request):
    name = f"{request.cls.__name__.partition('_')[0]}.{request.node.name}"
    for feature, patterns in TESTS_OF_LACKING.items():
        if any(fnmatchcase(name, pattern) for pattern in patterns):
            pytest.skip(f"Colonnade has no {feature}")


# The tables of some classes have CHECK constraints and views whatever the requirements say.
# Colonnade refuses both, so they are left out, and the tests of everything else can run.
@compiles(CheckConstraint, "colonnade")
def leave_out(constraint, compiler, **options):
    return None


class HasTableTest(suite.HasTableTest):
    @classmethod
    def define_views(cls, metadata):
        pass


class ExclusionsTest(fixtures.TestBase):
    def test_each_is_named_as_a_feature_that_is_lacking(self):
        source = "".join(it.read_text() for it in Path(suite.__file__).parent.glob("*.py"))
        asked = re.findall(r"(?:requires|requirements)\.\w+|__requires__ = \(.*?\)", source, re.S)
        rules = {
            it: getattr(config.requirements, it, None) for it in re.findall(r"\w+", " ".join(asked))
        }
        closed = {name for name, rule in rules.items() if not getattr(rule, "enabled", True)}
        assert "views" in closed
        assert closed - set(" ".join(LACKING.values()).split()) == set()
