"""Types, shapes and NA on the way to Stan."""

import numpy as np
import pytest

from workbench.errors import InputError

NA = None


@pytest.fixture
def bound(load):
    """What a program with these declarations is given."""

    def bound(declarations, data, **options):
        stan = f"data {{\n{declarations}\n}}\nparameters {{ real mu; }} model {{ mu ~ std_normal(); }}"
        model = load(stan=stan, data=data, **options)
        return {name: values.tolist() for name, values in model.programs[0].data.items()}, " ".join(model.notes)

    return bound


def test_values_take_the_declared_type_and_axes(bound):
    declarations = """int N; real s; vector[1] v; // a comment; with int x[2];
        matrix[N, 1] column; array[1, N] /* ; */ int<lower=0, upper=(N > 1 ? 9 : 8)> row;
        vector[N - 2] none; matrix[0, N] no_rows; cov_matrix[1] S; vector[size(v)] unknown;"""
    data = {
        "N": 2.0,
        "s": [3],
        "v": 4,
        "column": [1, 2],
        "row": [1, 2],
        "none": [],
        "no_rows": [],
        "S": 1,
        "unknown": 5,
    }
    values, _ = bound(declarations, data)
    expected = {"N": 2, "s": 3.0, "v": [4.0], "column": [[1.0], [2.0]], "row": [[1, 2]], "none": [], "no_rows": []}
    assert repr(values) == repr(expected | {"S": [[1.0]], "unknown": [5.0]})


@pytest.mark.parametrize(
    ("declarations", "data", "message"),
    [
        ("array[2] int y;", {"y": [1, 2.000001]}, r"line 2: 'y' is declared int, but y\[2\] is 2.000001"),
        ("int y;", {"y": 3e9}, "ends at"),
        ("int y;", {"y": np.inf}, "ends at"),
        ("int N;\nvector[N] y;", {"N": 3, "y": [1, 2]}, r"line 3: .*length 3 \(N\), but it is a vector of length 2"),
        ("matrix[2, 3] y;", {"y": np.ones((3, 2))}, "same way round"),
        ("matrix[2, 3] y;", {"y": np.ones(6)}, "2 × 3 array"),
        ("real y;", {"y": [1, 2]}, "a single number"),
        ("int K; array[2] int<lower=1, upper=K> g;", {"K": 2, "g": [0, 1]}, r"at least 1, but g\[1\] is 0"),
        ("int K; array[2] int<lower=1, upper=K> g;", {"K": 2, "g": [1, 3]}, r"at most 2, but g\[2\] is 3"),
        ("real weight;", {"Weight": 1}, "--map Weight=weight"),
        ("real a, b;", {}, "'a' is not in the data, nor is b. No data were found"),
        ("complex y;", {"y": [1, 2]}, "complex number"),
        ("tuple(real, int) y;", {"y": [1, 2]}, "tuple"),
        ("matrix[2, 2] y;", {"y": [[1, 2], [NA, 4]]}, r"y\[2,1\] is NA, and Stan has no NA.*--padding y\."),
    ],
)
def test_data_that_do_not_fit_are_refused(bound, declarations, data, message):
    with pytest.raises(InputError, match=message):
        bound(declarations, data)


@pytest.mark.parametrize(
    ("kind", "entry", "filler"),
    [
        ("real", "y", np.nan),
        ("real<lower=0>", "y", np.inf),
        ("real<upper=9>", "y", -np.inf),
        ("int", "y", -(2**31 - 1)),
        ("int<lower=0>", "y", 2**31 - 1),
        ("int<lower=0, upper=K>", "y", 0),
        ("int", "y=-1", -1),
    ],
)
def test_padding_gets_the_loudest_filler_that_its_declaration_allows(bound, kind, entry, filler):
    values, notes = bound(f"int K; array[2] {kind} y;", {"K": 3, "y": [1, NA]}, padding=[entry])
    np.testing.assert_array_equal(values["y"], [1, filler])
    assert f"Stan gets {filler}," in notes


@pytest.mark.parametrize(
    ("kind", "entry", "message"),
    [
        ("int", "y=0.5", "declared int"),
        ("int<lower=1>", "y=0", "at least 1"),
        ("int", "y=zero", "NAME=NUMBER"),
        ("int", "yy", "Did you mean 'y'"),
        ("int<lower=abs(0), upper=5>", "y", "--padding y=VALUE"),
    ],
)
def test_impossible_padding_is_refused(bound, kind, entry, message):
    with pytest.raises(InputError, match=message):
        bound(f"array[2] {kind} y;", {"y": [1, NA]}, padding=[entry])


def test_padding_stays_missing_for_jags(load):
    bugs = "model { y[1] ~ dnorm(mu, 1)\n mu ~ dnorm(0, 1) }"
    stan = "data { array[2] int y; } parameters { real mu; } model { y[1] ~ normal(mu, 1); }"
    model = load(bugs, stan, data={"y": [1, NA]}, padding=["y"])
    np.testing.assert_array_equal(model.program("jags/m").data["y"], [1, np.nan])
    np.testing.assert_array_equal(model.data["y"], [1, np.nan])


def test_the_customary_names_of_observed_and_missing_parts_are_supplied(bound):
    values, notes = bound(
        """int N_obs, Nmiss; array[N_obs] int ii_obs; array[Nmiss] int missing_idx; array[4] int is_obs;
        vector[N_obs] y_obs, x_obs; array[N_obs] int n_obs; matrix[Nmiss, 2] X_mis;""",
        {"y": [5, NA, 7, 8], "x": [1, 2, 3, 4], "n": [9, 8, 7, 6], "X": np.arange(8).reshape(4, 2)},
    )
    assert values == {
        **{"N_obs": 3, "Nmiss": 1, "ii_obs": [1, 3, 4], "missing_idx": [2], "is_obs": [1, 0, 1, 1]},
        **{"y_obs": [5, 7, 8], "x_obs": [1, 3, 4], "n_obs": [9, 7, 6], "X_mis": [[2, 3]]},
    }
    assert "N_obs = y:n_obs" in notes
    assert "used by no program" not in notes


def test_complete_data_have_empty_missing_parts(bound):
    values, _ = bound("int N_obs, N_mis; vector[N_obs] y_obs; array[N_mis] int ii_mis;", {"y": [1, 2]})
    assert values == {"N_obs": 2, "N_mis": 0, "y_obs": [1, 2], "ii_mis": []}


def test_a_matrix_is_taken_row_by_row_and_needs_both_indices(bound):
    declarations, data = "int N_obs; vector[N_obs] y_obs; array[N_obs] int ii_obs", {"y": [[1, 2], [3, NA]]}
    values, _ = bound(declarations + ", jj_obs;", data)
    assert values == {"N_obs": 3, "y_obs": [1, 2, 3], "ii_obs": [1, 1, 2], "jj_obs": [1, 2, 1]}
    with pytest.raises(InputError, match="'ii_obs' is not in the data"):
        bound(declarations + ";", data)


def test_a_map_names_the_parts_where_custom_does_not(bound):
    declarations, data = "int N_obs; vector[N_obs] y_obs; vector[1] x_obs;", {"y": [1, 2, NA], "x": [NA, NA, 3]}
    with pytest.raises(InputError, match="'N_obs' is not in the data"):
        bound(declarations, data)
    assert bound(declarations, data, map={"y:n_obs": "N_obs"})[0] == {"N_obs": 2, "y_obs": [1, 2], "x_obs": [3]}
    assert bound("vector[2] y;", data, map={"y:obs": "y"})[0] == {"y": [1, 2]}
    with pytest.raises(InputError, match="after the colon"):
        bound(declarations, data, map={"y:count": "N_obs"})


def test_a_partly_observed_variable_is_not_compared_unasked(load):
    bugs = "model { for (i in 1:2) { y[i] ~ dnorm(mu, 1) }\n mu ~ dnorm(0, 1) }"
    stan = """data { vector[1] y_obs; } parameters { real mu; real y_mis; }
        transformed parameters { vector[2] y = [y_obs[1], y_mis]'; } model { y ~ normal(mu, 1); }"""
    assert load(bugs, stan, data={"y": [1, NA]}).quantities == ("mu",)
    assert load(bugs, stan, data={"y": [1, NA]}, monitor=["y"]).quantities == ("y",)
