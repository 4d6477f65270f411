"""Reading, checking and writing study files."""
