"""The kinds of value and of table that a study file holds."""
