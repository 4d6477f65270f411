"""One participant's run, from consent to the last answer or its erasure."""
