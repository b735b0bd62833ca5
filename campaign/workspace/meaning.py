"""What gives a result its meaning, and what to do when that changes."""

import hashlib
import json
import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from campaign.core.candidates import Entry
from campaign.core.errors import InputError
from campaign.spec.simulator import SimulatorSettings
from campaign.store.ledger import Ledger
from campaign.store.records import ANSWERED, PENDING, Basis, Setup, Snapshot, Status, Trial, digest
from campaign.workspace.workspace import stamp
from simulators.contract import Scalar

if TYPE_CHECKING:
    from campaign.workspace.workspace import Workspace

OldResults = Literal["keep", "apart"]


class Stale(NamedTuple):
    trial: Trial
    change: str
    simulator: SimulatorSettings  # whose result it is, if it is kept
    basis: Basis  # today's


class Meaning:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self._sound: set[tuple[int, str]] = set()  # (trial, today's setup) found unchanged
        self._issued: dict[str, Setup] = {}

    def setup(self, simulator: SimulatorSettings) -> Setup:
        folder, tables = self._workspace.folder, self._workspace.inputs
        files = {
            str(path.relative_to(folder) if path.is_relative_to(folder) else path): (
                _file_hash(path, stamp(path))
            )
            for path in simulator.science.input_files(folder)
            if path not in tables  # which may grow; each candidate's own row is compared
        }
        settings = simulator.science.model_dump(mode="json", exclude={"inputs"})
        return Setup({"kind": simulator.kind, **settings}, files)

    def bases(self, entries: Sequence[Entry], simulator: SimulatorSettings) -> list[Basis]:
        """As they are today."""
        setup = self.setup(simulator)
        self._issued[setup.digest] = setup
        cifs = self._workspace.space.structures([entry.id for entry in entries])
        hashes = {name: digest(" ".join(text.split())) for name, text in cifs.items()}
        answers = self._workspace.answers.get(simulator.name)
        known = answers.results(entries) if answers else [None] * len(entries)
        return [
            Basis(
                setup.digest,
                json.dumps(dict(entry.fields)),
                hashes.get(entry.id, ""),
                json.dumps({n: r.value for n, r in result.readings.items()}) if result else "{}",
            )
            for entry, result in zip(entries, known, strict=True)
        ]

    def today(self, trials: Sequence[Trial], simulator: SimulatorSettings) -> list[Basis]:
        """A candidate that has left the space keeps the fields and structure that it had."""
        fresh = self._workspace.space.refresh([trial.asked for trial in trials])
        entries = [entry or trial.asked for entry, trial in zip(fresh, trials, strict=True)]
        return [
            basis._replace(structure=basis.structure or trial.basis.structure)
            for basis, trial in zip(self.bases(entries, simulator), trials, strict=True)
        ]

    def register(self, ledger: Ledger) -> None:
        """Stores the setups that `bases` has referred to."""
        for setup in self._issued.values():
            ledger.add_setup(setup)

    def confirm(self, snapshot: Snapshot) -> None:
        """Halts if results no longer mean what campaign.toml and its files say."""
        if not (stale := list(self._stale(snapshot))):
            return
        first, folder = stale[0], self._workspace.folder
        renamed = first.trial.simulator != first.simulator.name
        raise InputError(
            f"{first.change} since trial {first.trial.number} ({len(stale):,} in all are affected)."
            f"\nUndo that, or run `campaign resume {folder}` with --keep-results (they still hold"
            f"{f', for {first.simulator.name!r}' if renamed else ''}) or with --set-apart."
        )

    def settle(self, choice: OldResults) -> int:
        """Keeps the stale results as today's, or sets them apart. Returns how many there were."""
        store = self._workspace.store
        stale = list(self._stale(store.snapshot()))
        with store.change() as ledger:
            self.register(ledger)
            for trial, change, simulator, basis in stale:
                if choice == "keep":
                    ledger.rebase(trial.number, basis, simulator.name)
                else:
                    ledger.move(trial.number, Status.APART, change)
                ledger.log(f"{'kept' if choice == 'keep' else 'set apart'}: {change}", trial.number)
        return len(stale)

    def _stale(self, snapshot: Snapshot) -> Iterator[Stale]:
        spec = self._workspace.spec
        groups: dict[str, list[Trial]] = {}
        for trial in snapshot.trials:
            begun = trial.job or trial.replicates or trial.simulator not in spec.by_name
            if trial.status in ANSWERED or (trial.status in PENDING and begun):
                groups.setdefault(trial.simulator, []).append(trial)
        # A file that was ever absent or empty is one that the jobs write, such as a log.
        written = {name for s in snapshot.setups.values() for name, h in s.files.items() if not h}
        for name, trials in groups.items():
            simulator = spec.by_name.get(name) or self._heir(snapshot.setups[trials[0].basis.setup])
            setup = self.setup(simulator)
            unseen = [t for t in trials if (t.number, setup.digest) not in self._sound]
            if not unseen:
                continue
            read = self._columns_read(simulator)
            for trial, basis in zip(unseen, self.today(unseen, simulator), strict=True):
                change = (
                    (name != simulator.name and f"the simulator {name!r} has left campaign.toml")
                    or _setup_change(snapshot.setups[trial.basis.setup], setup, written)
                    or _candidate_change(trial, basis, read)
                )
                if change:
                    yield Stale(trial, change, simulator, basis)
                else:
                    self._sound.add((trial.number, setup.digest))

    def _heir(self, old: Setup) -> SimulatorSettings:
        """The simulator that was only renamed, or else the last."""
        spec = self._workspace.spec
        same = [s for s in spec.simulators if self.setup(s).settings == old.settings]
        return same[-1] if same else spec.truth

    def _columns_read(self, simulator: SimulatorSettings) -> list[str]:
        workspace = self._workspace
        columns = workspace.space.defining if simulator.is_lab else workspace.space.columns
        read = simulator.science.columns_read(columns)
        return [name for name in read if name not in workspace.result_columns]


@lru_cache(maxsize=4096)
def _file_hash(path: Path, stamp: tuple[int, ...] | None) -> str:
    """Empty for a file that is absent or empty."""
    if not stamp or not stamp[0] or not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:20]


def _setup_change(old: Setup, new: Setup, written: set[str]) -> str | None:
    """Only what both have is compared, so that a key added by a later release halts nothing."""
    for key, value in new.settings.items():
        if old.settings.get(key, value) != value:
            return f"the simulator's {key} has changed from {old.settings[key]!r} to {value!r}"
    for name, content in new.files.items():
        if name not in written and old.files.get(name, content) != content:
            return f"the file {name} has changed"
    return None


def _candidate_change(trial: Trial, today: Basis, read: Sequence[str]) -> str | None:
    if trial.basis.structure not in ("", today.structure):
        return f"the structure of {trial.candidate!r} has changed"
    if trial.basis[1:] == today[1:]:
        return None
    answers = json.loads(today.answers)
    for label, then, now, names in (
        ("", trial.asked.fields, json.loads(today.fields), read),
        ("the known ", json.loads(trial.basis.answers), answers, answers),
    ):
        for name in (name for name in names if not same_value(then.get(name), now.get(name))):
            change = f"has changed from {then[name]!r} to {now[name]!r}"
            return f"{label}{name} of {trial.candidate!r} {change}"
    return None


def same_value(old: Scalar, new: Scalar) -> bool:
    """Give or take a gap, and the digits that a spreadsheet drops."""
    if isinstance(old, int | float) and isinstance(new, int | float):
        return math.isclose(old, new, rel_tol=1e-7)
    return old is None or new is None or str(old) == str(new)
