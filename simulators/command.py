"""The `command` simulator: any program that writes outcomes.json."""

import json
import re
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from pydantic import Field, field_validator

from simulators.answers import to_result
from simulators.contract import Request, Result, Scalar, SetupError, Simulator
from simulators.files import files_under
from simulators.job import describe_exit

OUTCOMES_FILE = "outcomes.json"
# {name}, but neither ${name} nor the braces of JSON. {{name}} is the text {name}.
_PLACEHOLDER = re.compile(r"(?<!\$)\{(\{[^{}]+\}|[^{}\"':,$\s][^{}\"':,$]*)\}")
_READ_FILE = re.compile(r"""(?<!>)(?<!> )\{dir\}/([^\s"';|&<>]+)""")  # not after a redirection
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "csh", "tcsh", "fish"}


class Command(Simulator):
    command: list[str] = Field(min_length=1)
    inputs: list[str] = []  # further files that give results their meaning

    @field_validator("command", mode="before")
    @classmethod
    def _split(cls, command: object) -> object:
        return shlex.split(command) if isinstance(command, str) else command

    def run(self, request: Request) -> Result:
        values = {
            **request.fields,
            "id": request.id,
            "seed": request.seed,
            "cpus": request.cpus,
            "dir": str(request.campaign),
            "structure": str(request.structure),
        }
        self._refuse_shell_text(values)
        arguments = [_fill(argument, values) for argument in self.command]
        outcomes_file = Path(OUTCOMES_FILE)
        status = subprocess.run(arguments, check=False).returncode
        result = _read(outcomes_file) if outcomes_file.exists() else None
        if result and (status == 0 or result.status == "failed"):
            return result
        if status:
            raise SetupError(f"the command {describe_exit(status)}")
        raise SetupError(f"the command wrote no {OUTCOMES_FILE} in its working directory")

    def check(self, campaign: Path, columns: Sequence[str], structures: bool) -> None:
        known = ["id", "dir", "seed", "cpus", *(["structure"] if structures else []), *columns]
        for name in self._names(self.command):
            if name not in known:
                raise SetupError(
                    f"the command names {{{name}}}, which is none of: {', '.join(known[:20])}. "
                    f"For the text itself write {{{{{name}}}}}."
                )
        for word in self.command[:2]:  # the program, or an interpreter and its script
            if "." in word and not Path(word).is_absolute() and (campaign / word).is_file():
                raise SetupError(f'a command runs in its job\'s folder. Write "{{dir}}/{word}".')
        first_named = [word for word in self.command[:2] if word.startswith("{dir}/")][:1]
        for name in [word.removeprefix("{dir}/") for word in first_named] + self.inputs:
            if not self._names([name]) and not (campaign / name).exists():
                raise SetupError(f"{name} does not exist in {campaign}.")

    def programs(self, campaign: Path) -> list[str]:
        program = self.command[:1]
        fixed = set(self._names(program)) <= {"dir"}
        return [_fill(program[0], {"dir": str(campaign)})] if fixed else []

    def stochastic(self) -> bool:
        return "seed" in self._names(self.command)

    def input_files(self, campaign: Path) -> list[Path]:
        """The files that the command names; with `inputs`, only the first of them, and those."""
        whole = [w.removeprefix("{dir}/") for w in self.command if w.startswith("{dir}/")]
        within = [name for word in self.command for name in _READ_FILE.findall(word)]
        names = [
            n for n in dict.fromkeys(whole + within) if not (self._names([n]) or n.endswith(".log"))
        ]
        return [campaign / name for name in names[: 1 if self.inputs else None]] + files_under(
            campaign, self.inputs
        )

    def columns_read(self, columns: Sequence[str]) -> Sequence[str]:
        named = self._names(self.command)
        # With only the id in hand, the script looks the rest up in request.json or the table.
        return [column for column in columns if column in named and column != "id"] or columns

    @staticmethod
    def _names(arguments: Sequence[str]) -> list[str]:
        found = (name for argument in arguments for name in _PLACEHOLDER.findall(argument))
        return [name for name in found if not name.startswith("{")]

    def _refuse_shell_text(self, values: Mapping[str, Scalar]) -> None:
        """A shell's script is code, and no quoting is right at every place in it."""
        shells = [i for i, word in enumerate(self.command) if Path(word).name in _SHELLS]
        words = self.command[shells[0] :] if shells else []
        scripts = [b for a, b in pairwise(words) if re.fullmatch(r"-\w*c", a)]
        for name in self._names(scripts[:1]):
            text = _text(values[name])
            if name not in ("dir", "structure") and text and shlex.quote(text) != text:
                raise SetupError(
                    f'the shell would read {{{name}}} = {text!r} as code. Use "$1" in the '
                    f'script, and pass it after: ["sh", "-c", "…", "sh", "{{{name}}}"].'
                )


def _text(value: Scalar) -> str:
    return "" if value is None else str(value)


def _fill(argument: str, values: Mapping[str, Scalar]) -> str:
    return _PLACEHOLDER.sub(
        lambda match: match[1] if match[1].startswith("{") else _text(values[match[1]]), argument
    )


def _read(path: Path) -> Result:
    try:
        answer = json.loads(path.read_bytes())
    except ValueError as error:
        raise SetupError(f"{OUTCOMES_FILE} is not JSON: {error}") from error
    return to_result(answer, OUTCOMES_FILE)
