"""config.toml as people save it."""

import os
import subprocess
import sys
import unicodedata

import pytest

from cortex_engine import config
from cortex_engine.errors import Unreadable
from world import put

CLEAN = """[recall]
notes = 5

[sources.docs]
path = "docs"
include = ["*.md"]
project = ["café"]

[projects."café"]
enabled = false
"""


def load(home, text):
    put(home / "config.toml", text)
    return config.load(home)


@pytest.mark.parametrize(
    "variant",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("[recall]\nnotes", "[Recall]\nNOTES").replace('s."café', 's."Café'),
        CLEAN.replace("5", '"5"').replace("false", '"No"').replace('["*.md"]', '"*.md"'),
        unicodedata.normalize("NFD", CLEAN),
    ],
)
def test_saved_another_way_it_reads_and_is_changed_the_same(tmp_path, variant):
    expected = load(tmp_path, CLEAN)
    assert load(tmp_path, variant) == expected and expected.off == {"café"}
    config.put(tmp_path, ("projects", "café", "enabled"), True)
    assert not config.load(tmp_path).off


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "[Recall]\ntokens = 200", "`recall` twice"),
        (CLEAN.replace('"docs"', r'"\u0000"'), "not a path"),
        (CLEAN.replace("5", "5" * 5000), "not valid TOML"),
        ("a = " + "[" * 5000, "not valid TOML"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
    ids=range(5),
)
def test_a_fault_is_told_with_the_file_and_the_cause(tmp_path, text, cause):
    with pytest.raises(Unreadable, match=rf"config\.toml.*{cause}"):
        load(tmp_path, text)


def test_a_misspelt_key_of_a_project_or_a_source_is_noticed(tmp_path):
    text = CLEAN.replace("enabled", "enable").replace("project =", "projects =")
    assert load(tmp_path, text).unknown == ("sources.docs.projects", "projects.café.enable")


def test_a_path_means_the_same_folder_in_an_ascii_locale(tmp_path):
    put(tmp_path / "config.toml", CLEAN.replace('"docs"', '"窯"') + '[brain]\npath = "窯"')
    (tmp_path / "窯").mkdir()
    script = (
        "import pathlib; from cortex_engine import config; found = config.load(pathlib.Path());"
        "print(found.brain.is_dir(), found.sources[0].path.is_dir())"
    )
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    said = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=env)
    assert said == b"True True\n"
