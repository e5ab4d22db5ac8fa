import io

import pytest
from rich.console import Console

from tests.report.states import STATES, different, rendered
from workbench.density import DensityCheck
from workbench.report import terminal


def printed(show, *arguments):
    console = Console(file=io.StringIO(), width=80)
    show(*arguments, console)
    return console.file.getvalue()


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize("state", STATES)
def test_one_model_ends_with_its_answer(state):
    section, _texts, _ = rendered(state)
    assert words(printed(terminal.show, [section])).endswith(words(section.answer))


def test_each_program_fits_on_a_line_and_an_unconverged_rate_is_marked():
    text = printed(terminal.show, [rendered("showcase").section])
    lines = [words(line) for line in text.splitlines()]
    assert any(line.startswith("stan/noncentred yes 1.00") and line.endswith(")") for line in lines)
    assert any(line.startswith("stan/textbook no") and line.endswith("unreliable") for line in lines)
    assert "unknown distribution" in text


def test_several_models_get_a_row_each_and_their_slips():
    text = printed(terminal.show, [rendered(state).section for state in ("plain", "different")])
    assert "plain Yes Both Yes Stan 3.0× Stan 3.0×" in words(text)
    assert "Likely slip" in text


def test_a_check_says_where_programs_differ():
    text = words(printed(terminal.show_check, "mine", different().density))
    for expected in ("mine: different", "depends on: mu", "mu = 1.25", "2 | mu ~ dnorm(0, 4)", "A precision is used"):
        assert expected in text


def test_text_is_neither_markup_nor_control_codes():
    text = printed(terminal.show_check, "[bold]b[/]", DensityCheck(verdict=None, reason="b[i] :smile: \x1b[2J"))
    assert words(text) == "[bold]b[/]: nothing to compare b[i] :smile: [2J"
