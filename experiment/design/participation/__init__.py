"""What concerns a study's participants: consent, questions, wording and recruiting."""
