"""Making a note bank from a SoundFont. Only this needs FluidSynth."""
