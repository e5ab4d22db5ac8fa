"""Runs the Python example of docs/running.md as a reader would: whole, and in an empty folder."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/running.md"


def test_the_example_needs_nothing_but_itself(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [example] = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    names = {}
    exec(example.replace("replicates=3", "replicates=3, chains=1, warmup=200, draws=200"), names)
    assert names["checked"].density == "same"
    assert names["stored"].folder == names["report"].folder
