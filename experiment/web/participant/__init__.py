"""The participant's page, and the routes of a run."""
