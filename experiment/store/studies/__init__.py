"""The stored studies: their versions and sounds, and installing a new one."""
