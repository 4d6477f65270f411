"""How large a study may be. Each limit is far above real use, and is checked before any work."""

MEGABYTE = 1_000_000

TEXT_BYTES = 5 * MEGABYTE  # a study file with the melodies, tables and wording that it names
BANK_BYTES = 50 * MEGABYTE
COLLECTION_BYTES = 50 * MEGABYTE  # a zipped collection inside an uploaded zip
UPLOADED_FILES = 5_000

STANDARDS = 200
LABELS = 100  # a lab's own columns
LEVELS = 12  # of a factor under [between] or [within]
NOTES = 500  # in one melody
ALL_NOTES = 200_000  # in all stimuli together
STIMULI = 5_000
STIMULUS_SECONDS = 180
ALL_SECONDS = 12 * 3600
TRIALS = 2_000  # for one participant, training sounds included
CELLS = 1_000  # combinations of the levels of all factors between participants
