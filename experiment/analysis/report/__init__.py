"""Results as sentences, summaries and figures."""
