"""From a request to a result. Never imports campaign, so that a job starts quickly."""
