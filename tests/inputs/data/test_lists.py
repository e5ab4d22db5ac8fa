"""R's notation and WinBUGS's lists."""

import pytest

from workbench.errors import InputError
from workbench.inputs.data import read_data, read_lists

BY_ROW, BY_COLUMN = [[1, 2, 3], [4, 5, 6]], [[1, 3, 5], [2, 4, 6]]
SIX = "c(1,2,3,4,5,6)"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("matrix(1:6, 2)", BY_COLUMN),
        ("matrix(1:6, nc=3, byrow=T)", BY_ROW),
        ("matrix(ncol=3, 1:6, 2, TRUE)", BY_ROW),
        ("matrix(NA, 1, 2)", [[None, None]]),
        ("array(1:6, dim=c(2, 3))", BY_COLUMN),
        ("t(matrix(1:6, 3))", BY_ROW),
        ("rbind(1:3, c(4, 5, 6))", BY_ROW),
        ("cbind(1, a=3:4, matrix(5:8, 2))", [[1, 3, 5, 7], [1, 4, 6, 8]]),
        ("rbind(1:3, 4:6, deparse.level=0)", BY_ROW),
        ("c(a=1, b=2, use.names=FALSE)", [1, 2]),
        ("c(matrix(1:6, 2, byrow=TRUE))", [1, 4, 2, 5, 3, 6]),
        ("diag(2) * 0.5", [[0.5, 0], [0, 0.5]]),
        ("diag(c(2, 3))", [[2, 0], [0, 3]]),
        ("diag(4, 2)", [[4, 0], [0, 4]]),
        ("rep(1:2, times=2, each=2)", [1, 1, 2, 2, 1, 1, 2, 2]),
        ("rep(1:2, c(1, 3))", [1, 2, 2, 2]),
        ("rep(1:2, length.out=3)", [1, 2, 1]),
        ("rep(1/4, 2)", [0.25, 0.25]),
        ("c(1/4, 5, a = -3 * 2L, 1/ -0, NA/2, 8/2/2, 4/1:2, 1/2)", [0.25, 5, -6, "-Inf", None, 2, 4, 2, 0.5]),
        ("seq(0, 0.3, by=0.1)", [0, 0.1, 0.2, 0.3]),
        ("seq(0, 1, length=3)", [0, 0.5, 1]),
        ("seq(3)", [1, 2, 3]),
        ("seq_len(0)", []),
        ("-1:2*2", [-2, 0, 2, 4]),
        ("-(1:2)", [-1, -2]),
        ("numeric(2)", [0, 0]),
        ("as.integer(c(1, 2))", [1, 2]),
        ("c(0x1.8p+1, -0x10L, 1e2L, +5, -Inf, NaN)", [3, -16, 100, 5, "-Inf", None]),
        ("c(`1` = 5, # one, 2\n 'a,b' = 6, c = 7)", [5, 6, 7]),
        ("structure(c(4.94065645841247e-324, 0), class='integer64')", [1, 0]),
    ],
)
def test_typed_r_means_what_it_means_in_r(read, expression, expected):
    assert read.values(f"x <- {expression}") == {"x": expected}


def test_script_that_gathers_its_variables_in_a_list(read):
    text = "y = c(4, 5); X <- diag(2)\nstart <- list(mu=0)\njags.data <- list(y=y, N=length(y), K=ncol(X))\n"
    assert read.values(text) == {"y": [4, 5], "X": [[1, 0], [0, 1]], "N": 2, "K": 2}
    assert read.data_set(text).inits == ({"mu": 0},)


def test_data_table_and_frames(read):
    pointer = 'structure(list(a = 1:2), class = c("data.table", "data.frame"), .internal.selfref = <pointer: 0x55d>)'
    assert read.values(pointer) == {"a": [1, 2]}
    assert read.values("d <- data.frame(a=1, g='x', stringsAsFactors=FALSE)") == {"a": [1]}
    assert read.values("list(X=data.frame(a=1:2, b=3:4, c=5:6))") == {"X": BY_COLUMN}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"list(Y=structure(.Dim=c(2,3), .Data={SIX}))", BY_ROW),
        (f"list(Y=structure({SIX}, dim=c(2,3)))", BY_COLUMN),
        (f"list(Y=structure({SIX}, .Dim=c(2L,3)))", BY_COLUMN),
        (f"list(Y=structure({SIX}, .Dim=2:3))", BY_COLUMN),
        (f"list(Y=structure({SIX}, .Dim=c(2,3), .Dimnames=list(NULL, NULL)))", BY_COLUMN),
        (f'"Y" <-\nstructure({SIX}, .Dim=as.integer(c(2,3)))', BY_COLUMN),
    ],
)
@pytest.mark.parametrize("option", [None, "row", "column"])
def test_order_that_the_text_settles_is_kept_and_stated(read, text, expected, option):
    assert read.values(text, option) == {"Y": expected}
    assert f"filled by {'row' if expected is BY_ROW else 'column'}" in read.notes(text, option)


def test_order_is_decided_for_each_array(read):
    text = f"list(A=structure(.Data={SIX}, .Dim=c(2,3)), B=structure({SIX}, dim=2:3),\nC=structure({SIX}, .Dim=c(2,3)))"
    assert "line 2: in 'C'" in read.refusal(text)
    assert read.values(text, "column") == {"A": BY_ROW, "B": BY_COLUMN, "C": BY_COLUMN}
    assert "--array-order applies only to arrays that could be either: A." in read.notes(text, "column")


@pytest.mark.parametrize(
    "text",
    [
        "list(N=2)\nlist(mu=0)",
        "list(N=2) list(mu=0)",
        "Data: list(N=2)\nInits (chain 1)\nlist(mu=0)",
        "Data\t→list(N=2)←\nInits\t→list(mu=0)←",
        "# Initial values\nlist(mu=0)\n# Data\nlist(N=2)",
        "# Data and initial values\nlist(N=2)\n# more data\nlist(mu=0)",
        "inits1 <- list(mu=0, .RNG.name='base::Super-Duper', .RNG.seed=1)\nd <- list(N=2)",
        "N <- 2\n# Initial values\nmu <- 0",
        "# start of the trial\nlist(N=2)\nlist(mu=0)",
        "N <- 2\nguess <- list(mu=0)",
        "N <- 2\nchains <- list(list(mu=0))",
        "model { # }\n for (i in 1:N) { y[i] ~ dnorm(mu, 1) }\n s <- 1 }\nlist(N=2)\nlist(mu=0)",
    ],
)
def test_initial_values_are_never_data(read, text):
    data = read.data_set(text)
    assert (data.values, data.inits) == ({"N": 2}, ({"mu": 0},))
    assert "taken for initial values" in data.notes[-1]


def test_list_beside_a_table(read):
    table = "y[]\n1\nEND\n"
    assert read.values(f"list(N=1)\n{table}list(mu=0)") == {"N": 1, "y": [1]}
    assert read.values(f"{table}# guessed from the data\nlist(mu=0)") == {"y": [1]}
    assert read.values(f"{table}# Data\nlist(N=1)") == {"N": 1, "y": [1]}


def test_lists_one_by_one_and_below_a_program():
    text = "model { mu ~ dnorm(0, 1) }\n\nInits\nlist(mu=0)\nlist(mu=3)\n"
    assert [each.origins for each in read_lists(text, "m.bug")] == [{"mu": ("m.bug", 4)}, {"mu": ("m.bug", 5)}]
    assert read_lists("\n\nResults\nnode mean sd\nmu 0.1 1.0\n", "m.bug") == []
    assert read_lists('{"mu": 1}', "inits.json")[0].values == {"mu": 1}


def test_notes_hold_no_folder_and_no_observation(read):
    data = read.data_set("Patient 777\nlist(y=c(−777,\xa01), who='Ms 777', id=77777777777777777777)\nlist(mu=777)")
    assert len(data.notes) == 6
    assert all(note.startswith("file.dat: ") and "777" not in note for note in data.notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("list(y=c(1, 2 -3))", "in 'y': expected ',' or ')', but found '-'"),
        ("list(y=c(1,,2))", "expected a value"),
        ("list(y=c(1, 2", "the file ends"),
        ("list(y=c(1, 1O))", "in 'y'"),
        ("list(y=c(1, na))", "A missing value is written NA"),
        ("list(y=c(1, '2'))", "mixes numbers with quoted text"),
        ("list(x=1,5)", "has no name"),
        ("list(a=1), b=2)", "expected the end of the line"),
        ("list(a=c(1))\n2, 3))", "line 2: these values belong to no list"),
        ("list(a=1)\nb=2)", "line 2"),
        ("list(Y=structure(.Data=c(1,2), .dim=c(1,2)))", "needs its dimensions"),
        ("list(Y=structure(.Data=c(1,2), .Dim=c(0.5,4)))", "must be whole"),
        ("y <- 1:3\ny[2] <- NA", "line 2: this is not an assignment to a plain name"),
        ("y <- 1:4\ndim(y) <- c(2, 2)", "line 2"),
        ("y <- 1\n + 2", "line 2"),
        ("y <- 1 + 2", "found '+'"),
        ("y <- 1\nsource('more.R')", "never executed"),
        ("y <- log(2)", "log() cannot be read"),
        ("y <- matrix(1:3, 2, 3)", "3 values, but dimensions 2 x 3 need 6"),
        ("y <- as.integer(1.5)", "cut the fractions"),
        ("y <- c(1e999, 1)", "too large"),
        ("inits <- list(mu=0)", "only initial values"),
        ("y <- 'text'", "no numeric data"),
        (" \n", "is empty"),
    ],
)
def test_refusals_name_the_cause(read, text, message):
    assert message in read.refusal(text)


def test_files_merge_and_keep_their_origins(tmp_path):
    (tmp_path / "a").write_text('{\n"N": 2}')
    (tmp_path / "b").write_text("title\n\ny,n\n1,2\n")
    assert read_data([tmp_path / "a", tmp_path / "b"]).origins == {"N": ("a", 2), "y": ("b", 3), "n": ("b", 3)}
    with pytest.raises(InputError, match="'N' is already defined in a, line 2"):
        read_data([tmp_path / "a"] * 2)
