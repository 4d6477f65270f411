"""From the melodies in a study file to its stimuli."""
