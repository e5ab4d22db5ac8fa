"""CSV and WinBUGS's rectangular tables."""

import pytest

TABLE = {"y": [1.5, None, -3], "n": [20, 25, 18]}


@pytest.mark.parametrize(
    "text",
    [
        "y,n\n1.5,20\nNA,25\n-3,18",
        "y, n\n1.5, 20\n, 25\n−3, 18\n",
        'y,n\n"1,5",20\n#N/A,25\n-3,18\n',
        "sep=;\ny;n\n1,5;20\n;25\n-3;18\n",
        "y;n\n1.5;20\n.;25\n-3;18\n",
        "y\tn\n1,5\t20\n\t25\n-3\t18\n",
        "y|n\n1.5|20\nNA|25\n-3|18\n",
        "  y   n\n1.5  20 \n NA  25\n -3  18\n",
        '"y" "n" \n1.5 20 \nNA 25\n-3 18\n',
        "y n\n1,5 20\nNA 25\n-3 18\n",
        "Trial results; site 2\n\ny,n\n1.5,20\n\nNA,25\n,\n-3,18\n\n",
        "Results,\nYear,2020\n,\ny,n\n1.5,20\nNA,25\n-3,18\n",
        "Results, as entered\ny,n\n1.5,20\nNA,25\n-3,18\n",
        "Price list (2020)\ny,n\n1.5,20\nNA,25\n-3,18\n",
        "# y,n\n1.5,20\n# checked\nNA,25\n-3,18\n",
        ",y,n,,\n,1.5,20,,\n,NA,25\n,-3,18,,\n",
        '"y","n"\n"1",1.5,20\n"2",NA,25\n"3",-3,18\n',
        'y,remark,n\n1.5,"two\nlines",20\nNA,"a ""b"", c",25\n-3,7,18\n',
        "y[],n[]\n1.5,20\nNA,25\n-3,18\nEND\n",
        "Trial results\ny[ ]\tn[ ]\n\n1,5\t20\nNA\t25\n-3\t18 END",
        "y[]\nn[]\n1.5\n20\nNA 25\n-3\n18\nEND\n",
        "y[]\n1.5\nNA\n-3\nEND\n9\n\nn[]\n20\n25\n18\nEND\n",
    ],
)
def test_the_same_table_however_it_is_saved(read, text):
    assert read.values(text) == TABLE


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y\n1,5\n2\n", [1.5, 2]),
        ("Counts by day\ny\n1\n2\n\n", [1, 2]),
        ('y\n1\n""\n', [1, None]),
        ('"y"\n"1",5\n"2",6\n', [5, 6]),
        ("y;x\n1,234;0,5\n", [1.234]),
        ("y;x\n1.234;1\n2.345,5;1\n", [1234, 2345.5]),
        ('y,x\n"1,234",1\n"1,234,567",1\n', [1234, 1234567]),
        ("y;x\n1\u202f234,5;1\n", [1234.5]),
        ("y,inf\n1,2\ninf,3\n", [1, "Inf"]),
        ("Cases\ny,INF\n1,2\n", [1]),
        ("site name,y\nA,inf\nB,2\n", ["Inf", 2]),
        ("y,Na\n1,140\n", [1]),
        ("y,na\nTRUE,1\nfalse,1\n", [1, 0]),
        ("y[,1,2] y[,2,1]\n1 2\nEND", [[[None, 1], [2, None]]]),
        ("y[1,] y[2,]\n1 2\n3 4\n5 6\nEND", [[1, 3, 5], [2, 4, 6]]),
        ('"y[,2]","y[,1]"\n1,2\n', [[2, 1]]),
    ],
)
def test_columns(read, text, expected):
    assert read.values(text)["y"] == expected


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("y,n\n1,2\n,\n3,4\n", "dropped the blank row on line 3"),
        ("y,arm,day\n1,ctl,2020-01-02\n", "left out, as they are not numbers or arrays of numbers: arm, day."),
        ("Title\ny,n\n1,2\n", "the header is on line 2"),
        ("y[]\n1\n", "has no END"),
        ("y[]\n1\nEND\n2\n", "passed over text that is not a list or a table, on line 4"),
        ("y[,2]\n1\nEND", "columns that the header skips were set to missing: y."),
    ],
)
def test_nothing_is_dropped_or_filled_silently(read, text, note):
    assert note in read.notes(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('y,x\n1,0.5\n"1,234",2\n', "line 3: in column 'y': '1,234' is ambiguous"),
        ("y;x\n1,234;2\n", "'1,234' is ambiguous"),
        ("y;x\n1.234;2\n", "'1.234' is ambiguous"),
        ("y;x\n1.234;0,5\n", "'1.234' is ambiguous"),
        ("y\tx\n1,234\t2\n", "'1,234' is ambiguous"),
        ("y[]\n1,234\nEND", "'1,234' is ambiguous"),
        ("y;x\n1.5;1\n2,5;1\n", "line 3: in column 'y': '2,5' has another decimal mark"),
        ("y,x\n1,1\n2,1\n1O,1\n", "line 4: in column 'y': '1O' is not a plain number"),
        ("y,x\n1_0,1\n2,1\n", "'1_0' is not a plain number"),
        ("y,x\n1,1\n-NA,1\n", "'-NA' is not a plain number"),
        ("y,x\n12%,1\n", "'12%' is not a plain number"),
        ("y,x\n1e999,1\n", "too large"),
        ("y,x\n1,2\n3\n4,5\n", "line 3: this row has 1 cells"),
        ("y,x\n1,2\n3,4\n1,5,2\n", "line 4: this row has 3 cells"),
        ("y,x\n1,5,2\n2,5,3\n", "header"),
        ('y,x\n1,2\n3,"4\n5,6\n', "line 3: the quotes"),
        ("y,y\n1,2\n", "'y' is defined twice"),
        ("y,,x\n1,2,3\n", "column 2 has values but no name"),
        ('ok,x,who,\nTRUE,0.5,"A, b",1\n', "names every column"),
        ('x,who,\n0.5,"A, 2001",1\n1.5,"B; 2",2\n', "names every column"),
        ("1,2\n3,4\n", "header that names every column"),
        ("y\n1\n\n2\n", "line 3: in a table of one column"),
        ("site,y\nA,1\nB,2\nTotal,3\n", "line 4: the last row looks like a total"),
        ("a[]\tb[]\n1\t\n\t2\nEND", "line 2: this row has 1 entries"),
        ("a[] b[]\n1 x\nEND", "line 2: in column 'b[]'"),
        ("a[] b[]\nEND", "no rows"),
        ("a[,1] a[,1]\n1 2\nEND", "a[,1] twice"),
        ("a[] a[,1]\n1 2\nEND", "do not index 'a' in the same way"),
        ("a[,0]\n1\nEND", "counted from 1"),
    ],
)
def test_refusals_name_the_cause(read, text, message):
    assert message in read.refusal(text)
