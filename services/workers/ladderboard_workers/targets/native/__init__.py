"""The native target: C, built for and run on this machine's processor."""
