"""From a table of ratings, as people bring it, to arrays."""
