"""Commands are read from their typed functions."""

import inspect
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import gsiqa
from gsiqa import registry
from gsiqa.cli.commands import COMMANDS
from gsiqa.cli.main import command, main
from gsiqa.cli.parser import parse
from gsiqa.runs.config import compose_recipe
from gsiqa.runs.listing import model_table, section

WITH_NETWORKS = ("score", "shrink", "import-weights", "reproduce")


def parsed(name, *words):
    return parse(name, command(name), words)


def loaded_by(code):
    script = f"import sys, contextlib\nfrom gsiqa.cli.main import *\n{code}\nprint(*sys.modules)"
    return set(
        subprocess.check_output([sys.executable, "-c", script], text=True).split("\n")[-2].split()
    )


def test_help_imports_nothing_heavy():
    loaded = loaded_by(
        "for words in [[], *([name] for name in COMMANDS)]:\n"
        "    with contextlib.suppress(SystemExit): main([*words, '--help'])"
    )
    assert "gsiqa.cli.commands.score" in loaded
    assert not {"torch", "numpy", "pandas", "PIL", "hydra"} & loaded


def test_commands_without_a_network_import_no_torch():
    loaded = loaded_by(
        "import gsiqa.report.scorers, gsiqa.report.codecs\n"
        f"for name in set(COMMANDS) - set({WITH_NETWORKS}):\n"
        "    module = sys.modules[command(name).__module__]\n"
        "    [getattr(module, each) for each in dir(module)]\n"
        "main(['list'])"
    )
    assert "gsiqa.study.rendering" in loaded
    assert "torch" not in loaded


@pytest.mark.parametrize("name", [name for name in COMMANDS if name in gsiqa.__all__])
def test_a_command_offers_what_its_function_does_with_the_same_defaults(name):
    offered = inspect.signature(command(name)).parameters
    for each in inspect.signature(getattr(gsiqa, name)).parameters.values():
        if each.default is not each.empty and each.name != "scorers":
            assert (offered[each.name].default or None) == (each.default or None), each.name


@pytest.mark.parametrize(
    ("words", "paths", "options"),
    [
        ("score --scorer a --scorer b x y", "x y", {"scorer": ["a", "b"]}),
        ("score x --scorer a y --ref=r", "x y", {"scorer": ["a"], "reference": Path("r")}),
        ("score --scorer [1,2] -- -x", "-x", {"scorer": ["[1,2]"]}),
        ("correlate --scorer=a x --scorer b c", "x", {"scorer": ["a", "b", "c"]}),
        ("correlate --column scene=a=b x", "x", {"column": [("scene", "a=b")]}),
        ("compress x --up=-z --elevation -5", "x", {"up": "-z", "elevation": -5}),
        ("compress x --size 12x8 --video", "x", {"size": (12, 8), "video": True}),
        ("mos x --scale -3 3 --sheet None", "x", {"scale": [-3, 3], "sheet": "None"}),
    ],
)
def test_spellings(words, paths, options):
    assert parsed(*words.split()) == ([list(map(Path, paths.split()))], options)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "COMMAND"),
        ("score --scorer a", "PATH"),
        ("viewpoints x --seed 1.5", "'1.5'"),
        ("viewpoints x --train 501", "501 is not from 0 to 500"),
        ("viewpoints x --every 2 --held-out y", "not allowed with"),
        ("rate x --practice 5 --practice-table y", "not allowed with"),
        ("compress x --out a --out b", "--out: give only one"),
        ("levels --design [red]%s", "'[red]%s'"),
        ("levels --out a.xlsx", "tables are written as"),
    ],
)
def test_a_wrong_use_is_one_line_and_status_2(words, cause, capsys):
    with pytest.raises(SystemExit) as ended:
        main(words.split())
    (line,) = capsys.readouterr().err.splitlines()
    assert ended.value.code == 2 and cause in line


@pytest.mark.parametrize("name", ["list", "levels"])
def test_every_out_is_written(name, tmp_path):
    main([name, "--out", str(tmp_path / "a.csv"), "--out", str(tmp_path / "b.json")])
    assert len(pd.read_csv(tmp_path / "a.csv")) == len(pd.read_json(tmp_path / "b.json")) > 10


def test_the_list_says_what_hydra_and_the_samplers_would():
    for model in model_table().itertuples():
        sampler = section(model.name, "sampler")
        assert registry.samplers.get(sampler["name"]).kind == model.kind
    for name in ("dover_mobile", "fastervqa"):
        recipe = compose_recipe(name)
        assert section(name, "sampler") == recipe["sampler"]
        assert section(name, "network").keys() == recipe["network"].keys()
