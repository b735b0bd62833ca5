"""A campaign manager for materials discovery."""
