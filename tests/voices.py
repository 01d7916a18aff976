"""Simulated interviews, and who is measured in them."""

import numpy as np

from rhythmlab.acoustics.frames import runs
from rhythmlab.datasets import simulated

RATE = 16_000
WOMAN, MAN = 1, 2
INTERVIEW = [(MAN, 4), (WOMAN, 9), (MAN, 4), (WOMAN, 11), (MAN, 4), (WOMAN, 10)]
DIALOGUE = [(MAN, 7), (WOMAN, 7)] * 3


def turns(plan, seed=0):
    """A track for the woman and one for the man, and for each sample who speaks."""
    rng = np.random.default_rng(seed)
    voices = {WOMAN: simulated.draw_voice(rng, "F", 0.2), MAN: simulated.draw_voice(rng, "M", 0.2)}
    sounds, who = [], []
    for person, length_s in plan:
        sound = simulated.utterance(rng, voices[person], length_s)
        sounds += [sound, np.zeros(2000)]
        who += [np.full(len(sound), person), np.zeros(2000)]
    sound, who = np.concatenate(sounds), np.concatenate(who)
    return sound * (who == WOMAN), sound * (who == MAN), who


def with_hiss(sound):
    return sound + np.random.default_rng(0).normal(0, 1e-4, sound.shape)


def on_one_microphone(plan, seed=0):
    woman, man, who = turns(plan, seed)
    return with_hiss(woman + man), who


def on_two_microphones(plan, bleed=0.2, right_gain=1.0):
    """The woman is on the left."""
    woman, man, who = turns(plan)
    sides = [woman + bleed * man, right_gain * (man + bleed * woman)]
    return with_hiss(np.column_stack(sides)), who


def spans_of(person, who):
    return (runs(who == person) / RATE).tolist()


def assert_measures(person, table, who):
    """At most 2% of what is measured is the other person, and 85% of this one is kept."""
    measured = np.zeros(len(who), bool)
    for start_s, end_s in zip(table["start_s"], table["end_s"]):
        measured[round(start_s * RATE) : round(end_s * RATE)] = True
    assert np.mean(who[measured] == WOMAN + MAN - person) <= 0.02
    assert np.mean(measured[who == person]) >= 0.85
