"""Which new speakers seem to be in the corpus already, so that it would recognise the person."""

import numpy as np
import pandas as pd

from rhythmlab.inference.voices import alike_people

_DECIMALS = 4  # features that agree this far are of the same audio


def known_speakers(
    corpus: pd.DataFrame, speaker_numbers: np.ndarray, new: pd.DataFrame, columns: list[str]
) -> dict[str, set[int]]:
    """Map each `speaker` of `new` to the numbers of the corpus's speakers who may be that person.

    Two speakers match if they have a row with the same values in `columns` or, given the set
    ``voice``, the same voice. `speaker_numbers` has the speaker number of each row of `corpus`.
    """
    first_new = speaker_numbers.max() + 1
    owners, names = pd.factorize(new["speaker"])
    both = pd.concat([corpus, new], ignore_index=True)
    person = np.concatenate([speaker_numbers, first_new + owners])

    hashes = pd.util.hash_pandas_object(both[columns].round(_DECIMALS), index=False)
    rows = pd.DataFrame({"hash": hashes, "person": person})
    same_audio = rows[: len(corpus)].merge(rows[len(corpus) :], on="hash")
    pairs = list(zip(same_audio["person_x"], same_audio["person_y"]))
    same_voice = alike_people(both, person)
    pairs += zip(same_voice["first"], same_voice["second"])

    found: dict[str, set[int]] = {}
    for first, second in pairs:
        if first < first_new <= second:
            found.setdefault(names[second - first_new], set()).add(int(first))
    return found
