"""The schema of `model.toml`. Catalogue entries and loose files take this form too before they become a `Model`."""

import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    ValidationError,
    field_validator,
    model_validator,
)

from workbench.bugs import Dialect
from workbench.errors import InputError, at_line, did_you_mean
from workbench.inputs.data import ArrayOrder
from workbench.inputs.text import read_text
from workbench.model import GLM_SUFFIX, EngineName

MAX_NAME_LENGTH = 60


def safe_name(text: str) -> str:
    """The nearest name that can be a file's name anywhere, and a word on a command line with at most quotes."""
    composed = unicodedata.normalize("NFC", text)  # macOS keeps accents apart from their letters
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" or c in " .()-" else "_" for c in composed)
    return kept[:MAX_NAME_LENGTH].strip(" .-") or "model"


def _check_name(name: str) -> str:
    if unicodedata.normalize("NFC", name) != safe_name(name):
        raise ValueError(f"{name!r} cannot be used, because it becomes a file's name; {safe_name(name)!r} would do")
    return safe_name(name)


def _check_program_name(name: str) -> str:
    engine, _, variant = name.partition("/")
    if engine not in get_args(EngineName.__value__) or not variant:
        raise ValueError(f"a program is named 'jags/VARIANT' or 'stan/VARIANT', not {name!r}")
    if variant.endswith(GLM_SUFFIX):
        raise ValueError(f"names that end in {GLM_SUFFIX} are given by the workbench; set 'glm = true' instead")
    return f"{engine}/{_check_name(variant)}"


def _check_path(path: str) -> str:
    if any(character < " " for character in path):
        raise ValueError(f"{path!r} has a control character. Write paths with / in place of \\")
    return path


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _check_range(ends: list[Any]) -> list[Any]:
    try:
        low, high = np.broadcast_arrays(*(np.asarray(end) for end in ends))
        valid = all(end.dtype.kind in "if" and np.isfinite(end).all() for end in (low, high)) and (low <= high).all()
    except ValueError:
        valid = False
    if not valid:
        raise ValueError("a range is [low, high], each a finite number or an array of one shape, and low <= high")
    return ends


type Name = Annotated[str, AfterValidator(_check_name)]
type Strings = Annotated[list[str], BeforeValidator(_listed)]
type File = Annotated[str, AfterValidator(_check_path)]
type Files = Annotated[list[File], BeforeValidator(_listed)]
type Count = Annotated[int, Field(ge=1)]
type Positive = Annotated[FiniteFloat, Field(gt=0)]
type StandardError = Annotated[FiniteFloat, Field(ge=0)]


class _Table(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                known = list(cls.model_fields)
                hint = did_you_mean(key, known) or f" The keys here are {', '.join(known)}."
                if cls is not Manifest and key in Manifest.model_fields:
                    hint = " It belongs above the first [table]."
                raise _UnknownKey(key, hint)
        return table


class _UnknownKey(ValueError):
    def __init__(self, key: str, hint: str) -> None:
        super().__init__(f"unknown key '{key}'.{hint}")
        self.key = key


class ProgramTable(_Table):
    file: File | None = None
    description: str = ""
    changes_model: Annotated[str, Field(min_length=1)] | None = None
    map: dict[str, str] = {}
    warmup: Count | None = None
    glm: bool | None = None
    modules: Strings = []
    samplers_off: Strings = []
    metric: Literal["unit_e", "diag_e", "dense_e"] | None = None
    adapt_delta: Annotated[float, Field(gt=0, lt=1)] | None = None
    max_treedepth: Count | None = None


_KEYS_OF_ONE_ENGINE = {"jags": {"glm", "modules", "samplers_off"}, "stan": {"metric", "adapt_delta", "max_treedepth"}}


class SettingsTable(_Table):
    replicates: Count | None = None
    chains: Count | None = None
    target_ess: Positive | None = None
    time_limit: Positive | None = None


class ScaleTable(_Table):
    size: str
    sizes: list[Count]
    simulator: File
    quantities: Strings = []
    settings: SettingsTable = Field(default_factory=SettingsTable)


class ReferenceValue(_Table):
    mean: FiniteFloat | None = None
    sd: StandardError | None = None
    median: FiniteFloat | None = None
    error: StandardError | None = None

    @model_validator(mode="after")
    def _has_a_figure(self) -> Self:
        if (self.mean, self.sd, self.median) == (None, None, None):
            raise ValueError("a reference needs a mean, an sd or a median")
        return self


class ReferenceTable(_Table):
    source: str
    error: StandardError = 0.0
    values: dict[str, ReferenceValue]


class BandTable(_Table):
    kind: Literal["band"]
    title: str
    quantity: str
    x: str | None = None
    observed: str | None = None
    observed_x: str | None = None
    truth: str | None = None
    draws: Annotated[int, Field(ge=0)] = 0
    level: FiniteFloat | None = None
    x_label: str = ""
    y_label: str = ""

    def data_names(self) -> dict[str, str]:
        return self.model_dump(include={"x", "observed", "observed_x", "truth"}, exclude_none=True)


class GraphCovarianceTable(_Table):
    kind: Literal["graph_covariance"]
    title: str
    quantity: str
    adj: str = "adj"
    num: str = "num"

    def data_names(self) -> dict[str, str]:
        return {"adj": self.adj, "num": self.num}


class Manifest(_Table):
    name: Name | None = None
    title: str = ""
    description: str = ""
    credit: str = ""
    tags: Strings = []
    data: Files = []
    inits: Files = []
    array_order: ArrayOrder | None = None
    dialect: Dialect | None = None
    padding: Strings = []
    quantities: Strings = []
    programs_from: str | None = None
    map: dict[str, str] = {}
    settings: SettingsTable = Field(default_factory=SettingsTable)
    programs: dict[Annotated[str, AfterValidator(_check_program_name)], ProgramTable] = {}
    starts: dict[str, Annotated[list[Any], Field(min_length=2, max_length=2), AfterValidator(_check_range)]] = {}
    reference: list[ReferenceTable] = []
    scale: ScaleTable | None = None
    plots: list[Annotated[BandTable | GraphCovarianceTable, Field(discriminator="kind")]] = []

    @field_validator("programs")
    @classmethod
    def _options_suit_engines(cls, programs: dict[str, ProgramTable]) -> dict[str, ProgramTable]:
        for name, table in programs.items():
            for engine, keys in _KEYS_OF_ONE_ENGINE.items():
                if not name.startswith(engine) and (wrong := keys & table.model_fields_set):
                    raise ValueError(f"'{min(wrong)}' is an option of {engine} programs, so {name} cannot have it")
        return programs


def read_manifest(path: Path) -> Manifest:
    text = read_text(path)
    try:
        return Manifest.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).rpartition(" (at ")
        line = int(found[1]) if (found := re.match(r"line (\d+)", place)) else text.rstrip().count("\n") + 1
        hint = " Write paths with / in place of \\." if "\\" in text.split("\n")[line - 1] else ""
        raise InputError(at_line(str(path), text, line, f"this is not valid TOML: {cause}.{hint}")) from None
    except RecursionError:
        raise InputError(f"{path}: its arrays or tables are nested too deeply.") from None
    except ValidationError as error:
        keys, message = first_mistake(error)
        found_at = _line_of(keys, text)
        raise InputError(at_line(str(path), text, found_at, message) if found_at else f"{path}: {message}") from None


def first_mistake(error: ValidationError) -> tuple[list[str], str]:
    """The keys that lead to the first thing that is wrong, and a sentence about it."""
    mistake = error.errors()[0]
    keys = [key for key in mistake["loc"] if isinstance(key, str) and key != "[key]"]
    cause = mistake.get("ctx", {}).get("error")
    if isinstance(cause, _UnknownKey):
        return [*keys, cause.key], str(cause)
    if mistake["type"] == "union_tag_not_found":
        return keys, 'each plot needs a kind, such as kind = "band".'
    message = str(cause or re.sub(r"dictionary( or instance of \w+)?", "table", mistake["msg"]))
    if (
        mistake["type"] in ("string_type", "list_type")
        and keys[1:]
        and isinstance(table := mistake["input"], dict)
        and table
    ):
        message += f'. A name with a dot goes in quotes: "{keys[-1]}.{next(iter(table))}"'
    return keys, f"{'.'.join(keys)}: {message[0].lower()}{message[1:]}."


def _line_of(keys: list[str], text: str) -> int | None:
    """The line of the deepest of these keys that can be found, each being looked for after the one before."""
    position = None
    for key in keys:
        pattern = re.compile(rf"""^(?:[^#\n]*?[\[.{{, \t])?["']?({re.escape(key)})["']?[ \t]*[=.\]]""", re.MULTILINE)
        if found := pattern.search(text, text.rfind("\n", 0, position or 0) + 1):
            position = found.start(1)
    return None if position is None else text.count("\n", 0, position) + 1
