"""The families of descriptors, by the `kind` that campaign.toml gives them."""

from collections.abc import Mapping
from typing import Any

from campaign.core.plugins import find_plugin
from campaign.descriptors.family import Family

_HERE = "campaign.descriptors"
OF_STRUCTURES = {
    "composition": f"{_HERE}.structural.composition:Composition",
    "pores": f"{_HERE}.structural.pores:Pores",
    "energy": f"{_HERE}.structural.energy:Energy",
    "chemistry": f"{_HERE}.structural.chemistry:Chemistry",
    "rdf": f"{_HERE}.structural.rdf:Rdf",
    "topology": f"{_HERE}.structural.topology:Topology",
    "voids": f"{_HERE}.structural.voids:Voids",
    "soap": f"{_HERE}.structural.soap:Soap",
}
OF_COLUMNS = {
    "fingerprint": f"{_HERE}.molecular.fingerprint:Fingerprint",
    "cheminformatics": f"{_HERE}.molecular.cheminformatics:Cheminformatics",
    "estate": f"{_HERE}.molecular.estate:EState",
    "coulomb": f"{_HERE}.molecular.coulomb:Coulomb",
    "groups": f"{_HERE}.molecular.groups:Groups",
    "formula": f"{_HERE}.formula:Formula",
    "residues": f"{_HERE}.residues:Residues",
}


def make_family(table: Mapping[str, Any]) -> Family:
    """From a table such as {kind = "fingerprint", column = "smiles"}. Raises ValueError."""
    settings = dict(table)
    kind = settings.pop("kind", None)
    if not isinstance(kind, str):
        raise ValueError('a family of descriptors needs a kind, as in {kind = "composition"}.')
    found: type[Family] = find_plugin("descriptors", kind, OF_STRUCTURES | OF_COLUMNS)
    family = found.model_validate(settings)
    if kind in OF_COLUMNS and family.column is None:
        raise ValueError(f'{kind} needs a column to describe: {{kind = "{kind}", column = "..."}}.')
    if kind in OF_STRUCTURES and family.column is not None:
        raise ValueError(f"{kind} describes the structure, not a column. Remove column.")
    return family
