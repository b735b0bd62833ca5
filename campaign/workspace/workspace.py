"""One campaign folder as campaign.toml has it now. Each part is loaded when first needed."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from campaign.core.errors import InputError
from campaign.core.work import Progress, quietly
from campaign.dispatch.executor import Executor
from campaign.dispatch.local import LocalExecutor, available_cpus
from campaign.spec.loading import SPEC_FILE, load_spec
from campaign.store.records import Attempt, digest
from campaign.store.store import Store
from simulators.outside import Replay

if TYPE_CHECKING:  # these bring in pandas, which `status` cannot afford
    from campaign.core.history import History
    from campaign.descriptors.described import Described
    from campaign.spaces.space import Space
    from campaign.workspace.answers import KnownAnswers
    from campaign.workspace.meaning import Meaning


class Workspace:
    def __init__(self, folder: Path, progress: Progress = quietly) -> None:
        self.folder = folder.resolve()
        self.progress = progress
        self.spec = load_spec(folder)
        self.store = Store(self.folder)
        self._stamps = self._stamp_inputs()

    def current(self) -> "Workspace":
        """Itself, or a fresh one if campaign.toml or a file that it names has been edited."""
        unchanged = self._stamp_inputs() == self._stamps
        return self if unchanged else Workspace(self.folder, self.progress)

    def path(self, written: str) -> Path:
        return self.folder / Path(written).expanduser()

    def job_folder(self, attempt: Attempt) -> Path:
        return self.folder / attempt.folder

    @cached_property
    def fingerprint(self) -> str:
        """Of the settings that an outlook depends on."""
        return digest(repr((self.spec.aim, self.spec.outcomes, self.spec.space, self.spec.model)))

    @cached_property
    def workers(self) -> int:
        cpus = max(simulator.cpus for simulator in self.spec.simulators)
        return self.spec.run.workers or max(1, available_cpus() // cpus)

    @cached_property
    def executor(self) -> Executor:
        return LocalExecutor(self.workers)

    @cached_property
    def space(self) -> "Space":
        from campaign.spaces.opening import open_space

        return open_space(self.spec.space, self.folder, outcomes=self.result_columns)

    @cached_property
    def described(self) -> "Described":
        return self.describe(self.spec.space.descriptors)

    def describe(self, descriptors: Sequence[str | dict[str, Any]]) -> "Described":
        """The space under these descriptors, which need not be those of campaign.toml."""
        from campaign.descriptors.describing import describe
        from campaign.spaces.opening import open_space

        settings = self.spec.space.model_copy(update={"descriptors": tuple(descriptors)})
        own = settings == self.spec.space
        suggestions = (each.science.descriptors() for each in reversed(self.spec.simulators))
        return describe(
            self.space if own else open_space(settings, self.folder, outcomes=self.result_columns),
            settings,
            self.folder,
            outcomes=self.result_columns,
            suggested=next(filter(None, suggestions), []),
            mapper=self.executor.map,
            progress=self.progress,
        )

    @cached_property
    def result_columns(self) -> set[str]:
        """The names that hold results, and so can be no descriptor."""
        names = set(self.spec.outcome_names)
        for simulator in self.spec.simulators:
            if isinstance(simulator.science, Replay):
                names |= {*simulator.science.columns.values(), simulator.science.cost_column or ""}
        return {spelling for name in names - {""} for spelling in (name, f"{name}_sd")}

    @cached_property
    def answers(self) -> dict[str, "KnownAnswers"]:
        """Of each `table` simulator, by name."""
        from campaign.workspace.answers import KnownAnswers

        return {
            simulator.name: KnownAnswers(self, simulator.science, simulator is self.spec.truth)
            for simulator in self.spec.simulators
            if isinstance(simulator.science, Replay)
        }

    @cached_property
    def earlier(self) -> "History":
        """The records of [history]."""
        from campaign.workspace.history import read_earlier

        return read_earlier(self)

    @cached_property
    def meaning(self) -> "Meaning":
        from campaign.workspace.meaning import Meaning

        return Meaning(self)

    def check_output(self, path: Path) -> None:
        """Refuses a file that cannot be written, or that the campaign is made of."""
        from campaign.spaces.writing import check_writable

        check_writable(path)
        if path.resolve() in [own.resolve() for own in self.inputs]:
            raise InputError(f"{path} is one of the campaign's inputs. Name another file.")

    @cached_property
    def inputs(self) -> list[Path]:
        """campaign.toml, and the tables and folders that it names."""
        spec = self.spec
        named = [SPEC_FILE, spec.space.table, spec.space.structures]
        named += [parameter.table for parameter in (spec.space.parameters or {}).values()]
        named += [spec.history.table] if spec.history else []
        named += [s.science.table for s in spec.simulators if isinstance(s.science, Replay)]
        return [self.path(name) for name in named if name]

    def _stamp_inputs(self) -> list[object]:
        stamps: list[object] = []
        for path in self.inputs:
            files = sorted(path.glob("*.[cC][iI][fF]*")) if path.is_dir() else [path]
            stamps += [(file.name, stamp(file)) for file in files]
        return stamps


def stamp(path: Path) -> tuple[int, ...] | None:
    """Changes when the file does."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
