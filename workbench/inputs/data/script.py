"""Reads a text of R assignments, lists and rectangular tables, with the headings that people put between them."""

import re

from workbench.inputs.data import limits, rectangular
from workbench.inputs.data.cells import is_value
from workbench.inputs.data.dataset import ArrayOrder, Source, skip
from workbench.inputs.data.parts import Label, Part, label_of, parts_of_object, variables
from workbench.inputs.data.r_parser import NAME, Parser, unquoted
from workbench.inputs.data.r_values import Item, Items
from workbench.inputs.names import listed

_SPACE = re.compile(r"[\s;]*+")
_ASSIGNMENT = re.compile(rf"({NAME})[ \t]*+(?:<<?-|=(?!=))")
_LIST = rf"list\s*+\((?=\s*+(?:[#)]|{NAME}\s*+=|list\())"
_BARE = re.compile(r"(?:list\s*|structure|data\.frame)\(")
_AFTER_HEADING = re.compile(rf"[^#=(<\n]{{0,200}}?(?<![\w.])(?={_LIST})")
_HEADING = re.compile(rf"{_AFTER_HEADING.pattern}|.*+")
_STATEMENT_END = re.compile(r"[ \t]*+(?:[;#\n]|\Z|(?=list\b))|[ \t]*+[^\w\s,()\[\]<>=+*/^%|&$:-]++[ \t]*+$", re.M)
_MODEL = re.compile(r"(?:model|data)\b[\s;]*+(?:#.*+\s*+)*+\{")
_BRACES = re.compile(r"#.*|[{}]")
_CODE = re.compile(r"<-|->|\[\s*[,\]]|^[-+*/^%|,()]\s*[\w.(]*\s*$|^[,)]|^[\w.]+[(\[$@]|=\s*[\w.]+\(|^(?:for|if)\s*\(")
_ANY_SCRIPT = re.compile(
    rf"^[ \t]*+(?:{NAME}[ \t]*+(?:<<?-|=\s*+[\w.]++\()|(?:list|structure|data\.frame)\(|{rectangular.HEADER_LINE})"
    rf"|^{_AFTER_HEADING.pattern}|\A(?:\s*+#.*+)*+\s*+{NAME}[ \t]*+=\s*+[-+.\d][-+.\d:eEL]*+[ \t]*+(?:[;#]|$)",
    re.M,
)


def is_script(text: str) -> bool:
    return bool(_ANY_SCRIPT.search(text, 0, 200_000))


def read_script(source: Source, array_order: ArrayOrder | None) -> list[Part]:
    """The parts of a text in order. All of its loose variables make one part."""
    text = source.text
    parser = Parser(source, array_order)
    parts: list[Part] = []
    loose: list[Item] = []
    loose_inits: list[Item] = []
    skipped: list[int] = []
    heading: Label = None
    position = 0
    while (position := skip(_SPACE, text, position)) < len(text):
        line = source.line_at(position)
        if len(parts) + len(loose) + len(loose_inits) + len(skipped) > limits.MAX_NAMES:
            raise source.error(line, limits.TOO_MANY_NAMES)
        if (assignment := _ASSIGNMENT.match(text, position)) or _BARE.match(text, position):
            name, start = (unquoted(assignment[1]), assignment.end()) if assignment else ("", position)
            item = parser.statement(name, line, start)
            if not _STATEMENT_END.match(text, parser.position):
                raise parser.unexpected("the end of the line")
            if isinstance(item.value, Items):
                parts += parts_of_object(source, item, heading)
            elif name:
                (loose_inits if heading == "inits" and (loose or parts) else loose).append(item)
            else:
                raise source.error(line, "this array has no name. Write it as name <- ... or list(name=...).")
            position = parser.position
            if heading != "inits" or (len(loose) == 1 and loose[0] is item):  # one heading covers all the chains
                heading = None
        elif rectangular.starts_table(text, position):
            table, position = rectangular.read_table(source, position)
            parts.append(Part(table, "table", line))
            heading = None
        elif _MODEL.match(text, position):
            position, heading = _after_braces(source, position), None
        else:
            end = skip(_HEADING, text, position)
            words = text[position:end]
            label = label_of(words[:200])
            if not words.startswith("#"):
                _check_is_prose(source, line, words, after_table=bool(parts) and parts[-1].kind == "table")
                if not label or any(map(str.isdigit, words)):  # a plain heading has been read, not passed over
                    skipped.append(line)
            position, heading = max(end, position + 1), label or heading
    if loose:
        parts.append(Part(variables(source, loose), "variables", loose[0].line))
    if loose_inits:
        parts.append(Part(variables(source, loose_inits), "list", loose_inits[0].line, label="inits"))
    if parts and skipped:
        source.note(f"passed over text that is not a list or a table, on line {listed(skipped)}.")
    return sorted(parts, key=lambda part: part.line)


def _check_is_prose(source: Source, line: int, words: str, after_table: bool) -> None:
    """Only a heading may be passed over. Code could change the data, and stray numbers could be part of it."""
    words = words[:1000].partition("#")[0].strip()
    if _CODE.search(words):
        raise source.error(
            line,
            "this is not an assignment to a plain name, a list(...) or the header of a table, and data files are "
            "never executed. Put # before it if it is a comment.",
        )
    cells = re.findall(r"[^\s,;()]+", words)
    if cells and all(map(is_value, cells)) and not after_table:
        raise source.error(line, "these values belong to no list(...) and no table with a header such as y[] x[,1].")


def _after_braces(source: Source, position: int) -> int:
    """The end of a BUGS program that shares the file with its data."""
    depth = 0
    for match in _BRACES.finditer(source.text, position):
        depth += (match[0] == "{") - (match[0] == "}")
        if match[0] == "}" and not depth:
            return match.end()
    raise source.error(source.line_at(position), "this block has no closing '}'.")
