"""Consistency of the documentation and the module layout with the code."""

import ast
import doctest
import inspect
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path
from types import FunctionType

import okun
import pytest

import simplereg

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src" / "simplereg"


def test_reference_covers_every_public_name():
    sections = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8").split("\n## ")
    for name in simplereg.__all__:
        assert any(re.search(f"`{name}[`(]", section) for section in sections)
        public = getattr(simplereg, name)
        if isinstance(public, type) and not issubclass(public, (str, tuple, Exception)):
            titles = tuple(f"`{base.__name__}`" for base in public.__mro__)
            text = "".join(section for section in sections if section.startswith(titles))
            members = [member for member in dir(public) if not member.startswith("_")]
            assert [member for member in members if not re.search(f"`{member}[`(]", text)] == []


def test_imports_follow_documented_architecture():
    text = (ROOT / "docs" / "contributing.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (`_.*?) \|", text, re.MULTILINE)
    stage = {name: i for i, row in enumerate(rows) for name in re.findall(r"_\w+", row)}
    imports = {}
    for path in SOURCE.rglob("*.py"):
        if path.stem != "__init__":
            module = path.relative_to(SOURCE).with_suffix("").parts
            imports[module] = {
                (*module[: -node.level], *(node.module or alias.name).split("."))
                for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
                if isinstance(node, ast.ImportFrom) and node.level
                for alias in node.names
            }
    assert {module[0] for module in TopologicalSorter(imports).static_order()} == set(stage)
    cross_stage_imports = {(a[0], b[0]) for a in imports for b in imports[a] if a[0] != b[0]}
    assert [(a, b) for a, b in cross_stage_imports if stage[b] >= stage[a]] == []


def test_results_have_public_bases_and_documented_properties():
    for name in simplereg.__all__:
        cls = getattr(simplereg, name)
        if isinstance(cls, type) and issubclass(cls, simplereg.Line):
            assert {base.__name__ for base in cls.__mro__[:-1]} <= set(simplereg.__all__)
            for member in (getattr(cls, name) for name in dir(cls) if not name.startswith("_")):
                assert isinstance(member, (property, FunctionType))
                assert member.__doc__


def test_documentation_links_resolve():
    """Absolute links are skipped, because a release rewrites the README's links to them."""
    for page in ROOT / "README.md", *(ROOT / "docs").glob("*.md"):
        for target in re.findall(r"\]\((?!\w+://)([\w./-]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


def test_example_prints_okun_line(capsys):
    okun.main()
    assert "y = 0.815863 - 1.76277 x" in capsys.readouterr().out


def list_imported_modules(statement):
    code = f"import sys; before = {{*sys.modules}}; {statement}; print(*{{*sys.modules}} - before)"
    output = subprocess.check_output([sys.executable, "-c", code], cwd=SOURCE.parent, text=True)
    return set(output.split())


def test_import_loads_only_standard_library():
    packages = {name.partition(".")[0] for name in list_imported_modules("from simplereg import *")}
    assert packages - sys.stdlib_module_names == {"simplereg"}


@pytest.mark.parametrize("name", ["theil_sen", "lad", "deming", "Accumulator", "rolling"])
def test_other_entry_points_are_imported_on_first_use(name):
    modules_for_fit = list_imported_modules("from simplereg import fit")
    assert modules_for_fit < list_imported_modules(f"from simplereg import {name}")


def test_package_lists_public_names_and_rejects_unknown_names():
    assert set(simplereg.__all__) <= set(dir(simplereg))
    with pytest.raises(AttributeError, match="'simplereg' has no attribute 'ols'"):
        simplereg.ols  # noqa: B018


def iter_public_objects():
    for name in simplereg.__all__:
        yield (public := getattr(simplereg, name))
        for member in vars(public) if isinstance(public, type) else ():
            if not member.startswith("_") and inspect.isroutine(getattr(public, member)):
                yield getattr(public, member)


@pytest.mark.parametrize("public", list(iter_public_objects()), ids=lambda item: item.__qualname__)
def test_docstring_examples_pass(public):
    """Doctest's own discovery skips a class whose `__module__` is the package."""
    example = doctest.DocTestParser().get_doctest(
        public.__doc__, {name: getattr(simplereg, name) for name in simplereg.__all__}, "", "", 0
    )
    failed_count, attempted_count = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert failed_count == 0 < attempted_count
    parameters = inspect.signature(public).parameters.values() if inspect.isroutine(public) else ()
    if any(parameter.default is not parameter.empty for parameter in parameters):
        for word in "Parameters", "Returns", "Raises", "Examples", *(p.name for p in parameters):
            assert word == "self" or re.search(
                rf"^\s*(\w+, )?{word}\b", public.__doc__, re.MULTILINE
            )


def test_source_file_names_are_unique():
    names = [path.name for path in SOURCE.rglob("*.py") if path.stem != "__init__"]
    assert len(names) == len(set(names))


def test_messages_are_ascii():
    """Text that reaches a terminal or a file must encode under any code page."""
    for path in set(SOURCE.rglob("*.py")) - set(SOURCE.glob("_plotting/*.py")):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        constants = {node for node in nodes if isinstance(node, ast.Constant)} - docstrings
        assert [node.value for node in constants if not str(node.value).isascii()] == []
