from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from workbench.errors import InputError
from workbench.inputs.data import from_python, to_json

MASKED = np.ma.array([1, 9], mask=[False, True])


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (True, 1.0),
        (np.int8(3), 3.0),
        (range(2), [0.0, 1.0]),
        ([[1, None], (Decimal("0.5"), False)], [[1, np.nan], [0.5, 0]]),
        (MASKED, [1, np.nan]),
        ([MASKED, MASKED], [[1, np.nan], [1, np.nan]]),
        (list(MASKED), [1, np.nan]),
        (pd.Series([1, None], dtype="Int64"), [1, np.nan]),
        (pd.Series([True, None], dtype="boolean"), [1, np.nan]),
        (pd.DataFrame({"a": pd.array([1, None]), "b": [0.5, 2]}), [[1, 0.5], [np.nan, 2]]),
    ],
)
def test_python_values(value, expected):
    np.testing.assert_array_equal(from_python({"x": value})["x"], np.array(expected), strict=True)


def test_a_data_frame_needs_only_columns_as_in_polars():
    class Frame:
        columns = ("y",)

        def __getitem__(self, name):
            return np.array([1, 2])

    assert to_json(from_python(Frame())) == '{\n  "y": [1, 2]\n}'


def test_data_frame_gives_its_columns_as_copies():
    frame = pd.DataFrame({"y": [1.0, 2.0], "ok": [True, False]})
    data = from_python(frame)
    assert to_json(data) == '{\n  "y": [1, 2],\n  "ok": [1, 0]\n}'
    assert not np.shares_memory(data["y"], frame["y"].to_numpy())


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"x": [[1, 2], [3]]}, "'x' is ragged"),
        ({"x": [np.ones((2, 2)), np.ones((2, 3))]}, "'x' is ragged"),
        ({"x": pd.Series(["a", None])}, "'x' holds text"),
        ({"x": [1, "2"]}, "holds the text '2'"),
        ({"x": np.array([1j])}, "complex128"),
        ({"x": pd.to_datetime(["2020-01-01"])}, "datetime64"),
        ({"x": {"a": 1}}, "holds a dict"),
        ({"x": 10**400}, "too large"),
        ({"x": range(10**12)}, "limit"),
        ({1: 2}, "must be strings"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "two columns named 'a'"),
        ([1, 2], "a dict or a DataFrame"),
    ],
)
def test_python_refusals(data, message):
    with pytest.raises(InputError, match=message):
        from_python(data)


def test_json_is_strict_and_plain():
    data = {"a": np.array(2.0), "b": np.array([[0.1, np.nan], [np.inf, -np.inf], [3, 1e300]])}
    assert to_json(data) == '{\n  "a": 2,\n  "b": [[0.1, null], ["Inf", "-Inf"], [3, 1e+300]]\n}'


def test_json_spellings(read):
    text = '{"a": [true, null, "NA", "NaN", NaN, "-inf", Infinity], "e": [], "about": "a trial"}'
    assert read.values(text) == {"a": [1, None, None, None, None, "-Inf", "Inf"], "e": []}
    assert read.values("{}") == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"N": 1,\n"N": 2}', "line 2: 'N' is defined twice"),
        ('{"N": 1,\n"y": [[1], [2, 3]]}', "line 2: 'y' is ragged"),
        ('{"y": [1,\nNA]}', "line 2: this is not valid JSON"),
        ('{"N": 1, "y": ["1.5"]}', "holds the text '1.5'"),
        ('{"y": 1e999}', "too large"),
        ('{"y": 1} 2', "more text"),
        ('[{"y": 1}]', "one object"),
    ],
)
def test_json_refusals(read, text, message):
    assert message in read.refusal(text)
