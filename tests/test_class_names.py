import ast
from collections import defaultdict
from pathlib import Path

import gsiqa


def test_no_two_classes_share_a_name():
    package, places = Path(gsiqa.__file__).parent, defaultdict(list)
    for file in package.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ClassDef):
                places[node.name.lstrip("_")].append(file.relative_to(package).as_posix())
    assert "GsiqaError" in places
    assert {name: files for name, files in places.items() if len(files) > 1} == {}
