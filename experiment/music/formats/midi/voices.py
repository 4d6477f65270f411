from experiment.music.voices import parse_voice as parse_voice
