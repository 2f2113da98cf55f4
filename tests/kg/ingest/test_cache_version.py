import re

from helpers import ROOT

from kg.ingest.cache_version import DATA_FILES, READERS, meaning_of_code


def test_only_the_code_of_imported_modules_counts(write, tmp_path):
    write("tool/reader.py", "def read():\n    from tool.parts import size\n    return size\n")
    write("tool/parts.py", "size = 1\n")
    before = meaning_of_code(["tool.reader"], tmp_path)
    write("tool/other.py", "size = 2\n")
    write("tool/parts.py", '"""Sizes."""\n\nsize = (1)  # In bytes.\n')
    assert meaning_of_code(["tool.reader"], tmp_path) == before
    write("tool/parts.py", "size = 2\n")
    assert meaning_of_code(["tool.reader"], tmp_path) != before


def test_every_data_file_that_the_reader_names_counts():
    code = "".join(meaning_of_code(READERS, ROOT).values())
    named = set(re.findall(r"['\"]([\w/]+\.(?:toml|txt|tsv))['\"]", code))
    assert "code/languages.toml" in named
    assert named <= set(DATA_FILES)
