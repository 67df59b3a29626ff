"""In a project that chose no type checker and no linter, only what is certainly wrong is an error."""

import re

import pytest

pytestmark = pytest.mark.slow

IDIOMS = """
    import os
    from unittest import mock

    import attr
    import pydantic
    import pytest
    from django.db import models
    from fastapi import Depends
    from sqlalchemy import Column, String
    from sqlalchemy.orm import declarative_base

    try:
        import ujson as json
    except ImportError:
        import json


    def shout(text: str) -> str:
        return text.upper()


    class Shop(models.Model):
        name = models.TextField()
        stock = models.IntegerField()
        tags = models.ManyToManyField("Tag")

        class Meta:
            ordering = ["name"]

        def __str__(self) -> str:
            return self.name

        def save(self, commit=True):
            self.stock += 1
            self.name = shout(self.name.strip())
            return json.dumps([self.id, len(self.tags.all()), Shop.objects.count()])


    class User(declarative_base()):
        name = Column(String)

        def rename(self) -> str:
            self.name = "a"
            return shout(self.name)


    @attr.s
    class Point:
        _x = attr.ib()


    class Order(pydantic.BaseModel):
        unit_price: int = pydantic.Field(alias="unitPrice")


    class OwnerMixin:
        def owner(self):
            return self.request.user


    def view(session=Depends(shout)):
        return Point(x=1), Order(unitPrice="1"), session


    view.short_description = "View"


    def test_shout():
        with mock.patch("os.getcwd"):
            os.getcwd.return_value = "/"
            os.getcwd.assert_not_called()
        with pytest.raises(TypeError):
            shout(1, 2)
"""
FAULTS = """
    import re

    from idioms import absent  # error
    from idioms import shout


    class Cart:
        def total(self, tax):
            return self.prices  # warning


    print(absent, undefined)  # error
    shout()  # error
    shout("a", loud=True)  # error
    shout(1)  # error
    Cart().total()  # error
    re.match("a", "b").group()  # warning
    re.escape("a", "b")  # warning
    print(_("translated"))  # warning
"""


def test_frameworks_idioms_draw_nothing_and_certain_faults_block(repo):
    repo.write({"pyproject.toml": "", "idioms.py": IDIOMS})
    assert repo.check("--only", "compile,lint").findings == []

    repo.write({"faults.py": FAULTS})
    lines = enumerate(repo.read("faults.py").splitlines(), 1)
    expected = {(number, mark[1]) for number, line in lines if (mark := re.search(r"# (\w+)$", line))}
    findings = repo.check("--only", "compile").findings
    assert {(each["line"], each["severity"]) for each in findings} == expected

    repo.write({"ty.toml": ""})
    assert any("`strip`" in each["why"] for each in repo.check("--only", "compile").findings)


def test_an_import_may_be_there_for_its_effect(repo):
    repo.write({"a.py": "import os\n\nimport signals\n\n\ndef f(x=[]):\n    print('%s %s' % (x,))\n"})
    found = {(each["line"], each["severity"]) for each in repo.check("--only", "lint").findings}
    assert found >= {(1, "error"), (3, "warning"), (6, "warning"), (7, "error")}
