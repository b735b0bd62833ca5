"""The `python` simulator: a user's function of one candidate."""

import inspect
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from symtable import symtable

from pydantic import field_validator

from simulators.answers import UNNAMED, to_result
from simulators.contract import Request, Result, SetupError, Simulator
from simulators.files import files_under


class Function(Simulator):
    """Calls `function(candidate)` with a dict of the id and the columns or parameters.

    A function with a `seed` argument gets one.
    """

    function: str  # "simulate.py:run" or "package.module:run"
    inputs: list[str] = []  # further files that give results their meaning

    @field_validator("function")
    @classmethod
    def _has_both_parts(cls, function: str) -> str:
        module, _, name = function.rpartition(":")
        if not module or not name.isidentifier():
            raise ValueError('write the file and the function, like "simulate.py:run".')
        return function

    def run(self, request: Request) -> Result:
        module, _, name = self.function.rpartition(":")
        sys.path.insert(0, str(request.campaign))
        if module.endswith(".py"):
            sys.path.insert(0, str((request.campaign / module).parent))
            module = Path(module).stem
        function = getattr(import_module(module), name)
        candidate = {**request.fields, "id": request.id}
        if request.structure:
            candidate["structure"] = str(request.structure)
        seeded = "seed" in inspect.signature(function).parameters
        answer = function(candidate, seed=request.seed) if seeded else function(candidate)
        if hasattr(answer, "__float__"):
            answer = {UNNAMED: answer}
        return to_result(answer, self.function)

    def check(self, campaign: Path, columns: Sequence[str], structures: bool) -> None:
        """Reads the file without running it: the engine may exist only on the compute nodes."""
        module, _, name = self.function.rpartition(":")
        for path in self.input_files(campaign):
            if not path.is_file():
                raise SetupError(f"{path} does not exist.")
        if source := self._source(campaign):
            try:
                table = symtable(source.read_text("utf-8-sig", "replace"), source.name, "exec")
            except SyntaxError as error:
                raise SetupError(f"{source.name}, line {error.lineno}: {error.msg}.") from error
            if name not in table.get_identifiers() and b"import *" not in source.read_bytes():
                raise SetupError(f"{source.name} has no function {name!r}.")
        elif not find_spec(module.partition(".")[0]):
            raise SetupError(f"there is no module {module!r}, installed or in {campaign}.")

    def input_files(self, campaign: Path) -> list[Path]:
        source = self._source(campaign)
        return ([source] if source else []) + files_under(campaign, self.inputs)

    def _source(self, campaign: Path) -> Path | None:
        module = self.function.rpartition(":")[0]
        if module.endswith(".py"):
            return campaign / module
        beside = campaign / f"{module.replace('.', '/')}.py"
        return beside if beside.is_file() else None
