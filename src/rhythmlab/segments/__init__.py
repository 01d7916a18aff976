"""Recordings in; utterances and tokens out, with the TextGrids that users correct."""
