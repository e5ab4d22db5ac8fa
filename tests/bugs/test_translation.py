import re

import numpy as np
import pytest

from tests.bugs.jags import arrays
from workbench import bugs
from workbench.errors import InputError

NA = np.nan
NETWORK = """model {
  for (i in 1:ns) {
    mu[i] ~ dnorm(0, .0001)
    for (k in 1:na[i]) {
      r[i, k] ~ dbin(p[i, k], n[i, k])
      logit(p[i, k]) <- mu[i] + d[t[i, k]] - d[t[i, 1]]
    }
    size[i] <- sum(n[i, 1:na[i]])
  }
  d[1] <- 0
  for (k in 2:nt) { d[k] ~ dnorm(0, .0001) }
  for (k in 3:2) { never[k] <- d[k] * absent[k] }
}"""
ARMS = {"ns": 2, "nt": 3, "na": [2, 3], "r": [[1, 2, NA], [3, 4, 5]], "n": [[9, 9, NA], [9, 9, 9]]}
ARMS["t"] = [[1, 2, NA], [1, 2, 3]]


def translate(body, dialect=None, **data):
    return bugs.translate(f"model {{\n{body}\n}}", "m.bug", arrays(data), dialect)


def test_a_jags_program_is_left_alone_and_padding_is_not_a_parameter():
    translation = bugs.translate(NETWORK, "m.bug", arrays({**ARMS, "year": [1990, 1991]}))
    assert (translation.source, translation.rewrites) == (NETWORK, ())
    assert set(translation.data) == set(ARMS)
    assert translation.variables == ("mu", "p", "d")
    assert translation.stochastic == ("mu", "d")


def test_a_missing_outcome_is_a_parameter():
    missing = bugs.translate(NETWORK, "m.bug", arrays({**ARMS, "r": [[1, NA, NA], [3, 4, 5]]}))
    assert missing.stochastic == ("mu", "r", "d")


def test_a_data_block_makes_data():
    text = "data { D <- dim(x)\n for (i in 1:D[1]) { y[i] ~ dnorm(x[i, 1], 1) } }\n"
    text += "model { for (i in 1:length(y)) { y[i] ~ dnorm(mu, 1) }\n mu ~ dnorm(0, 1) }"
    assert bugs.translate(text, "m.bug", arrays({"x": [[1, NA], [2, NA]]})).variables == ("mu",)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"n": [[9, NA, NA], [9, 9, 9]]}, "line 5: n[1,2] is NA"),
        ({"t": [[1, 2, NA], [1, 2, NA]]}, "line 6: t[2,3] is NA"),
        ({"na": [2, NA]}, "line 4: na[2] is NA"),
        ({"t": [[1, 2, NA], [1, 2, 4]]}, "line 6: d[4] does not exist: 'd' has size 3."),
        ({"t": [[0, 1, NA], [0, 1, 2]]}, "line 6: d[0] does not exist: indices are whole numbers, counted from 1"),
        ({"ns": 3}, "line 4: na[3] does not exist: 'na' has size 2 in the data"),
        ({"r": [1, 2]}, "line 5: 'r' is given 2 indices here, but it has 1"),
        ({"d": [0, NA, NA]}, "line 10: d[1] is defined twice: by this formula and in the data"),
        ({"nt": None, "NT": 3}, "line 11: 'nt' is not in the data, and no line defines it. Did you mean 'NT'?"),
        ({"ns": 1e12}, "line 2: This range has more than 20,000,000 elements"),
    ],
)
def test_faulty_data_are_named_by_element_and_line(change, message):
    data = {name: values for name, values in {**ARMS, **change}.items() if values is not None}
    with pytest.raises(InputError, match=re.escape(f"m.bug, {message}")):
        bugs.translate(NETWORK, "m.bug", arrays(data))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("for (k in 1:3) { d[k] ~ dnorm(0, 1) }\n d[2] ~ dexp(1)", "line 3: d[2] is defined twice: here and on line 2"),
        ("for (k in 2:3) { d[k] ~ dnorm(0, 1) }\n s <- sum(d[])", "line 3: d[1] is read here, but no line defines it"),
        (
            "for (k in 1:3) { d[k] ~ dnorm(0, 1) }\n s <- d[k]",
            "line 3: 'k' is not in the data, and no line defines it. It is a loop",
        ),
        ("a ~ dnorm(0, 1)\n z <- y[1] - a\n z ~ dnorm(0, 1)", "line 3: 'z' is defined twice, by this formula and by a"),
        ("z <- log(y[2])\n z ~ dnorm(0, 1)", "line 2: y[2] is NA"),
        ("s[1] <- 0\n for (t in 2:9) { s[t] <- s[t-1] + 1 }\n x ~ dnorm(y[s[9] - 6], 1)", "line 4: y[2] is NA"),
        ("y[1:2] ~ dmnorm(m[], P[,])", "line 2: y[2] is NA, and JAGS cannot take a multivariate node"),
        ("x[1:2] ~ dmnorm(m[], P[,]) I(m[], )", "line 2: JAGS cannot apply I(,) to a multivariate node"),
        ("a ~ dnorm(0, 1)\n x ~ dnorm(0, 1) C(a + 1, )", "line 3: A bound in C(a + 1, ) is a parameter"),
        ("x ~ dnorn(0, 1)", "line 2: JAGS has no distribution 'dnorn'. Did you mean 'dnorm'?"),
        ("x[1:2] ~ spatial.exp(m[], m[], m[], 1, 1, 1)", "line 2: JAGS has no distribution 'spatial.exp'. Write"),
        ("x ~ df(1, 2, 3, 4)", "line 2: JAGS's 'df' has no location or precision"),
        ("x ~ dloglik(1)", "line 2: 'dloglik' needs an observed node"),
        ("x ~ dnorm(0, 1) T(0, )\n F <- cumulative(x, 1)", "line 3: 'cumulative' can be rewritten only where"),
        ("x <- rank(P[,], 1)", "line 2: The first argument of 'rank' must be a vector"),
        ("x[1e12] <- 1", "line 2: 'x' would have more than 20,000,000 elements"),
        ("for (i in 1:9999) {\n for (j in 1:9999) { x[i, j] <- 1 } }", "line 3: The program's loops have more than"),
        ("", "line 1: The model block is empty"),
    ],
)
def test_faulty_programs_are_refused_by_name_and_line(body, message):
    with pytest.raises(InputError, match=re.escape(f"m.bug, {message}")):
        translate(body, "winbugs", y=[1, NA], m=[0, 0], P=np.eye(2))


def test_an_error_after_a_rewrite_quotes_the_user_s_line():
    with pytest.raises(InputError, match=re.escape("2 | for (i in 1:K+1) { x[i] ~ dgeom(p[i]) }")):
        translate("for (i in 1:K+1) { x[i] ~ dgeom(p[i]) }", "winbugs", K=2, p=[0.5, 0.5])


AMBIGUOUS = "for (k in 1:3) { d[k] ~ dnorm(0, 1) }\n s <- sum(d[1:K+1])"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (AMBIGUOUS, "line 3: JAGS reads 1:K+1 as (1:K)+1, and WinBUGS as 1:(K+1)."),
        (f"{AMBIGUOUS}\n a ~ dflat()\n b <- a^2", "line 3: JAGS reads 1:K+1"),
        (
            "a ~ dnorm(0, 1)\n b ~ dnorm(0, 1) I(a, )",
            "line 3: A bound here is a parameter. JAGS reads I(,) as truncation",
        ),
        ("a ~ dnorm(0, 1)\n K ~ dnorm(0, 1) I(a, )", "line 3: A bound here is a parameter"),
        ("x ~ dhyper(3, 4, 5, 1)", "line 2: JAGS reads dhyper(n1, n2, m1, psi)"),
    ],
)
def test_text_with_two_meanings_needs_a_dialect(body, message):
    with pytest.raises(InputError, match=re.escape(message) + ".*--dialect"):
        translate(body, K=2)
    source = translate(body, "jags", K=2).source
    assert "1:(K+1)" not in source and "I(" not in source


@pytest.mark.parametrize(
    ("more", "dialect"),
    [
        ("a ~ dflat()", "winbugs"),
        ("a <- rank(d[], 1)", "winbugs"),
        ("a ~ dnorm(s, 1) I(0, )", "winbugs"),
        ("z <- 0\n z ~ dpois(s)", "winbugs"),
        ("for (k in 1:K-1) { e[k] <- d[k] }", "winbugs"),
        ("a <- s^2", "jags"),
        ("a = s", "jags"),
        ("a <- ifelse(step(s), 1, 2)", "jags"),
    ],
)
def test_the_rest_of_the_file_settles_the_dialect(more, dialect):
    translation = translate(f"{AMBIGUOUS}\n{more}", K=2)
    assert ("1:(K+1)" in translation.source) == (dialect == "winbugs")


def test_a_list_in_the_file_shows_it_to_be_winbugs():
    translation = bugs.translate(f"model {{ {AMBIGUOUS} }}\nlist(K = 2)", "m.bug", arrays({"K": 2}))
    assert "1:(K+1)" in translation.source
    assert [rewrite.line for rewrite in translation.rewrites] == [2, 3]


def test_a_hundred_thousand_observations_are_checked_element_by_element():
    n = 100_000
    x = np.ones((n, 5))
    x[-1, 3] = NA
    body = "for (i in 1:N) { y[i] ~ dnorm(m[i], 1) I(c[i], )\n m[i] <- inprod(x[i, ], b[]) - mean(c[]) }\n"
    with pytest.raises(InputError, match=re.escape("line 3: x[100000,4] is NA")):
        translate(body + "for (j in 1:5) { b[j] ~ dflat() }", N=n, x=x, c=np.ones(n), y=np.resize([2, NA], n))
