"""Gases in rigid porous crystals, simulated by RASPA3."""
