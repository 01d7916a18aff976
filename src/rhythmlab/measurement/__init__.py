"""Utterances and tokens in; feature tables out."""
