"""The [space] table of campaign.toml."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from campaign.core.candidates import Entry
from campaign.core.conditions import Condition
from campaign.spaces.parameters.settings import Parameter, check_columns
from simulators.contract import Scalar, Settings

LISTED_LIMIT = 200_000  # candidates that a template or a scaffold may spell out
MADE_ID = re.compile(r"c[0-9a-f]{12}(-\d+)?")  # of a row in a table without ids
AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"


Choice = str | dict[str, Any]  # one entry of `descriptors`


def named_columns(chosen: Sequence[Choice]) -> list[str]:
    """The columns and patterns that these descriptors come from."""
    names = (each if isinstance(each, str) else each.get("column") for each in chosen)
    return [name for name in names if name]


def listed(value: object) -> object:
    """Lets one entry stand for a list of one."""
    return [value] if isinstance(value, str | dict) else value


def _letters(value: object) -> object:
    if isinstance(value, list | tuple):
        if any(len(str(letter)) != 1 for letter in value):
            raise ValueError('give each residue one letter, as in "AGW".')
        return "".join(map(str, value))
    return value.replace(",", " ").replace(" ", "") if isinstance(value, str) else value


def _comparison(text: str) -> str:
    Condition.parse(text)
    return text


Letters = Annotated[str, BeforeValidator(_letters), Field(min_length=1)]
Smiles = Annotated[tuple[str, ...], Field(min_length=1)]


class SequenceSettings(Settings):
    """Every way to fill a template's placeholders from an alphabet."""

    template: str
    alphabet: Letters = AMINO_ACIDS
    positions: dict[int, Letters] = Field(default_factory=dict)  # their own alphabets, from 1
    mirrored: bool = False  # the second half of the placeholders repeats the first, backwards
    placeholder: str = Field("X", min_length=1, max_length=1)

    def alphabets(self) -> list[str]:
        """The letters of each placeholder that is free to vary."""
        count = self.template.count(self.placeholder)
        free = (count + 1) // 2 if self.mirrored else count
        written = (self.positions.get(place, self.alphabet) for place in range(1, free + 1))
        return ["".join(dict.fromkeys(letters)) for letters in written]

    @model_validator(mode="after")
    def _can_be_listed(self) -> Self:
        sizes = [len(letters) for letters in self.alphabets()]
        if not sizes:
            raise ValueError(
                f"the template {self.template!r} has no {self.placeholder}. "
                "Put one where a residue may vary."
            )
        if stray := [place for place in self.positions if not 1 <= place <= len(sizes)]:
            raise ValueError(f"positions has {stray[0]}, but they run from 1 to {len(sizes)}.")
        _refuse_too_many(sizes, "Shorten the alphabet or fix some positions")
        return self


class ScaffoldSettings(Settings):
    """Every way to put substituents on a scaffold's numbered sites."""

    smiles: str  # with the sites [*:1], [*:2], ...
    # R1, R2, ...: each a list of SMILES, or a table of names and SMILES
    substituents: dict[str, Smiles | Annotated[dict[str, str], Field(min_length=1)]]

    @model_validator(mode="after")
    def _can_be_listed(self) -> Self:
        _refuse_too_many([len(each) for each in self.substituents.values()], "Shorten the lists")
        return self


def _refuse_too_many(sizes: list[int], remedy: str) -> None:
    count = 1
    for size in sizes:
        count *= size
        if count > LISTED_LIMIT:
            raise ValueError(
                f"this makes more than {LISTED_LIMIT:,} candidates. {remedy}, or search it "
                "without listing it, as choices under [space.parameters]."
            )


class SpaceSettings(Settings):
    table: str | None = None  # paths are relative to campaign.toml
    structures: str | None = None
    library: Literal["core-mof-2019"] | None = None
    sequences: SequenceSettings | None = None
    scaffold: ScaffoldSettings | None = None
    parameters: Annotated[dict[str, Parameter], AfterValidator(check_columns)] | None = None

    id: str | None = None  # the column of `table` that names a candidate
    # Column names, patterns such as "mqn_*", and families such as {kind = "pores"}
    descriptors: Annotated[tuple[Choice, ...], BeforeValidator(listed)] = ()
    where: Annotated[
        tuple[Annotated[str, AfterValidator(_comparison)], ...], BeforeValidator(listed)
    ] = ()
    keep_disordered: bool = False  # of a library
    # Of parameters: "a + 2*b <= 10", and {solvent = "EtOH", temperature_C = "> 78"}
    constraints: Annotated[tuple[str, ...], BeforeValidator(listed)] = ()
    forbidden: Annotated[tuple[dict[str, Any], ...], BeforeValidator(listed)] = ()

    @field_validator("table", "structures", mode="before")
    @classmethod
    def _path_as_text(cls, value: object) -> object:
        return value.__fspath__() if hasattr(value, "__fspath__") else value

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        sources = ("table", "structures", "library", "sequences", "scaffold", "parameters")
        given = [name for name in sources if getattr(self, name) is not None]
        if not given:
            raise ValueError(f"say what may be tried, with one of: {', '.join(sources)}.")
        if len(given) > 1 and given != ["table", "structures"]:
            raise ValueError(f"{' and '.join(given)} cannot go together. Keep one.")
        if self.id is not None and self.table is None:
            raise ValueError("id names a column of a table, and there is none. Remove it.")
        if self.keep_disordered and self.library is None:
            raise ValueError("keep_disordered applies only to a library. Remove it.")
        if self.parameters is None and (self.constraints or self.forbidden):
            raise ValueError("constraints and forbidden apply only to parameters. Use where.")
        if self.parameters is not None and self.where:
            raise ValueError("where does not apply to parameters. Use constraints or forbidden.")
        if self.parameters is not None and self.descriptors:
            raise ValueError("parameters are their own descriptors. Give choices theirs instead.")
        return self

    def telltale(self, entry: Entry) -> dict[str, Scalar]:
        """What a person knows the candidate by where its id is ours, and so says nothing."""
        if self.parameters:
            return dict(entry.fields)
        patterns = [name.casefold() for name in named_columns(self.descriptors)]
        return {
            name: value
            for name, value in (entry.fields.items() if MADE_ID.fullmatch(entry.id) else ())
            if any(name.casefold() == p or fnmatchcase(name.casefold(), p) for p in patterns)
        }

    def conditions(self) -> list[Condition]:
        return [Condition.parse(text) for text in self.where]
