"""Makes a campaign's folder: from an example, or from Python values."""

import inspect
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import tomli_w

from campaign.core.errors import InputError, suggest
from campaign.spec.loading import SPEC_FILE, parse_spec

_TABLE_NAMES = {"space": "pool", "simulator": "answers"}


def examples() -> dict[str, str]:
    """Each example's name, and the comment that opens its campaign.toml."""
    found = sorted(Path(str(files("campaigns"))).glob(f"*/{SPEC_FILE}"))
    return {p.parent.name: p.read_text("utf-8").partition("\n")[0].lstrip("# ") for p in found}


def copy_example(name: str, folder: Path) -> None:
    if name not in examples():
        raise InputError(f"there is no example {name!r}. {suggest(name, examples())}")
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not empty. Name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    source = Path(str(files("campaigns"))) / name
    for path in source.iterdir():
        if path.is_file():  # by content, since an installed copy may be read-only
            shutil.copyfile(path, folder / path.name)


@contextmanager
def writing_campaign(folder: Path, settings: Mapping[str, Any]) -> Iterator[None]:
    """Writes campaign.toml, and each DataFrame beside it. If the block raises, they are removed."""
    import pandas as pd

    from campaign.spaces.writing import write_table

    frames: dict[Path, pd.DataFrame] = {}

    def plain(value: Any, table: str) -> Any:
        if isinstance(value, pd.DataFrame):
            name = _TABLE_NAMES.get(table, table)
            taken = sum(path.stem.startswith(name) for path in frames)
            path = folder / f"{name}{taken + 1 if taken else ''}.parquet"
            is_id = any(value.index.names) or value.index.inferred_type == "string"
            unnamed = not any(value.index.names)
            frame = value.rename_axis("id") if is_id and unnamed else value
            frames[path] = frame.reset_index(drop=not is_id or frame.index.name in frame).rename(
                columns=str
            )
            return path.name
        if isinstance(value, Mapping):
            return {str(k): plain(v, table or k) for k, v in value.items() if v is not None}
        if hasattr(value, "tolist"):  # numpy's and pandas' own
            return plain(value.tolist(), table)
        if isinstance(value, list | tuple):
            return [plain(item, table) for item in value]
        if isinstance(value, os.PathLike):
            return _relative(Path(value), folder)
        return _function_name(value, folder) if inspect.isfunction(value) else value

    if (folder / SPEC_FILE).exists():
        raise InputError(f"{folder} already holds a campaign. Use Campaign.open.")
    written = plain(settings, "")
    parse_spec(written, "Campaign.create")
    for path in frames:
        if path.exists():
            raise InputError(
                f"{path} exists, and would be overwritten. Move it, or name it instead."
            )
    folder.mkdir(parents=True, exist_ok=True)
    try:
        for path, frame in frames.items():
            write_table(frame, path)
        (folder / SPEC_FILE).write_text(tomli_w.dumps(written), "utf-8")
        yield
    except BaseException:
        for path in [*frames, folder / SPEC_FILE]:
            path.unlink(missing_ok=True)
        raise


def _relative(path: Path, folder: Path) -> str:
    """To the campaign's folder if it lies within, so that the folder can move."""
    path, folder = path.resolve(), folder.resolve()
    return str(path.relative_to(folder) if path.is_relative_to(folder) else path)


def _function_name(function: Any, folder: Path) -> str:
    source = Path(function.__code__.co_filename)
    if (
        function.__module__ == "__main__"
        or not function.__qualname__.isidentifier()
        or not source.is_file()
    ):
        raise InputError(
            "jobs run in processes of their own, so the function must stand at the top level of "
            "a file that they can import. Move it there, or use ask and tell."
        )
    module = (
        function.__module__
        if "." in function.__module__ and (source.parent / "__init__.py").exists()
        else _relative(source, folder)
    )
    return f"{module}:{function.__name__}"
