"""The campaign's database: the only place that speaks SQL."""
