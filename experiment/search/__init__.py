"""Collections of melodies, and searching them."""
