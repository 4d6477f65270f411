"""The analyses of the tasks in which listeners choose: same-different, two-choice and triads."""
