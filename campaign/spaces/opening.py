"""From the [space] table to a Space."""

from collections.abc import Collection
from pathlib import Path

import pyarrow as pa

from campaign.core.errors import InputError
from campaign.spaces.cache import digest, file_state
from campaign.spaces.library import open_library
from campaign.spaces.listing import cached_listing
from campaign.spaces.parameters.space import open_parameters
from campaign.spaces.pool import Pool
from campaign.spaces.reading import read_table
from campaign.spaces.scaffolds import open_scaffold
from campaign.spaces.sequences import open_sequences
from campaign.spaces.settings import SpaceSettings, named_columns
from campaign.spaces.space import Space
from campaign.spaces.structures import FolderPool, find_cifs, join
from campaign.spaces.table import Table


def open_space(settings: SpaceSettings, folder: Path, outcomes: Collection[str] = ()) -> Space:
    """`folder` is the campaign's: paths start from it, and the cache lies in it.

    A pattern among the descriptors leaves out the columns of `outcomes`.
    """
    cache = folder / "cache"
    if settings.parameters is not None:
        return open_parameters(settings, folder)
    if settings.library is not None:
        return open_library(settings, cache)
    if settings.sequences is not None:
        return open_sequences(settings.sequences, settings.descriptors, cache)
    if settings.scaffold is not None:
        return open_scaffold(settings.scaffold, settings.descriptors, cache)
    if settings.structures is not None:
        cifs = folder / Path(settings.structures).expanduser()
        return _open_folder(settings, folder, cifs, outcomes)
    assert settings.table is not None
    path = folder / Path(settings.table).expanduser()
    key = digest(_table_state(path, settings))
    listing = cached_listing(cache, key, lambda: _read(path, settings), settings.id)
    pool = Pool(listing, settings.descriptors, outcomes=outcomes)
    if not settings.descriptors:
        names = [name for name in pool.columns if name != listing.id_column]
        raise InputError(
            "campaign.toml: [space] needs descriptors, the columns that are known before a "
            f"candidate is tried.\n{path.name} has: {', '.join(names[:30])}"
            f"{', …' if len(names) > 30 else ''}."
        )
    return pool


def _open_folder(
    settings: SpaceSettings, folder: Path, cifs: Path, outcomes: Collection[str]
) -> Pool:
    files = find_cifs(cifs)
    ids = list(files)
    path = folder / Path(settings.table).expanduser() if settings.table else None

    def read() -> Table:
        if path is None:
            return Table(f"{cifs.name}/", {"id": pa.array(ids, pa.string())})
        return join(ids, _read(path, settings), settings.id or "id")

    key = digest(cifs.name, ids, path and _table_state(path, settings))
    listing = cached_listing(folder / "cache", key, read, settings.id)
    return FolderPool(listing, settings.descriptors, files, outcomes=outcomes)


def _read(path: Path, settings: SpaceSettings) -> Table:
    id_column = settings.id or "id"
    expect = [id_column, *named_columns(settings.descriptors)]
    return read_table(path, expect, verbatim=[id_column])


def _table_state(path: Path, settings: SpaceSettings) -> object:
    try:
        return path.name, file_state(path), settings.id, named_columns(settings.descriptors)
    except OSError as error:
        raise InputError(
            f"{path} cannot be read: {error.strerror}. Check table under [space] in campaign.toml."
        ) from None
