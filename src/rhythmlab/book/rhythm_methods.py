"""The methods' sentences on rhythm."""

from collections.abc import Callable

from rhythmlab import __version__
from rhythmlab.book.shared_methods import cutting, has_genders, mixed_model, numbers, ridge, svm
from rhythmlab.book.study import Study
from rhythmlab.formats.words import counted, listed
from rhythmlab.inference.measures import MEASURES
from rhythmlab.measurement.f0_columns import F0_RANGE
from rhythmlab.rhythm.glossary import PROSODY
from rhythmlab.rhythm.story import SURROGATES
from rhythmlab.rhythm.window_lengths import EXCERPT_S, WINDOWS_S
from rhythmlab.settings import RATE


def utterances(study: Study) -> str:
    """Where the utterances came from, and how they were prepared."""
    settings = study.settings
    trimmed = ""
    if settings.trim_silence:
        threshold = f"{settings.trim_db:g} dB below the loudest 25 ms of speech"
        trimmed = f", and ends over {threshold} were trimmed"
    sentences = [
        f"Rhythm was analysed with rhythmlab {__version__}.",
        cutting(study.rhythm.utterances, settings),
        f"Utterances were resampled to {RATE // 1000} kHz{trimmed}. Those of "
        f"{settings.main_window_s + settings.margin_s:g} s or more were used, and identical "
        "recordings counted once.",
    ]
    return " ".join(sentence for sentence in sentences if sentence)


def _pitch(study: Study) -> str:
    settings, widened = study.settings, ""
    if F0_RANGE[0] in study.table:
        ranges = study.table[list(F0_RANGE)]
        count = (ranges != [settings.f0_min_hz, settings.f0_max_hz]).any(axis=1).sum()
        widened = f", or in a wider range for {counted(count, 'utterance')} that needed it"
    return (
        f"F0 was tracked by RAPT (Talkin 1995) from {settings.f0_min_hz:g} to "
        f"{settings.f0_max_hz:g} Hz{widened}."
    )


def _envelopes(study: Study) -> str:
    return (
        "The AM envelope was the magnitude of the analytic signal after a "
        f"{study.settings.am_smoothing_s * 1000:g} ms running median. The FM envelope was F0 minus "
        f"its median, with voiceless gaps at zero, after a {study.settings.fm_smoothing_s * 1000:g} "
        "ms running median."
    )


def _spectrograms(study: Study) -> str:
    settings = study.settings
    return (
        f"Following Gogoi et al., each gave a spectrogram up to {settings.top_hz:g} Hz, from "
        f"{settings.steps} evenly spaced windows of {settings.main_window_s:g} s."
    )


def _variances(study: Study) -> str:
    return (
        f"The {study.settings.rformants} strongest rhythm formants (Gibbon 2023) were followed "
        "through it, and each was described by its variance."
    )


def _dct(_: Study) -> str:
    return "The log spectrogram was described by the lowest 2 × 2 coefficients of its DCT."


def _mfcc(study: Study) -> str:
    return (
        f"As a baseline, 13 MFCCs from {study.settings.mel_bands} mel bands, with their Δ and ΔΔ, "
        "were pooled as means and SDs outside pauses."
    )


def _intervals(study: Study) -> str:
    detected = (
        "detected by rhythmlab's convolutional network, which was fitted to model-labelled speech in "
        "11 languages"
    )
    labelled, total = study.labelled_utterances()
    source = detected
    if labelled:
        source = "taken from phone tiers or corrected TextGrids"
        if labelled < total:
            source += f" for {labelled} of {total} utterances, and otherwise {detected}"
    return (
        f"Vocalic and consonantal intervals were {source}. They gave %V, ΔV and ΔC (Ramus et al. "
        "1999), the Varcos (Dellwo 2006), the PVIs (Grabe and Low 2002), and speech and articulation "
        f"rates (de Jong and Wempe 2009), with pauses from {study.settings.pause_s * 1000:g} ms."
    )


def _short_utterances(study: Study) -> str:
    more = len(study.established) - len(study.table)
    if more == 0:
        return ""
    return f"Figures and means of these measures also used {counted(more, 'shorter utterance')}."


def _further_sets(_: Study) -> str:
    return (
        "The envelope's power ratio and centroid were measured too (after Tilsen and Arvaniti 2013), "
        "and an extended set of 100 features described the changing spectrum."
    )


def _prosody(_: Study) -> str:
    return (
        f"Prosody was described by {len(PROSODY)} measures of timing, voicing, loudness and pitch "
        "over automatically detected vowels, less a fixed linear estimate of what rooms, noise and "
        "microphones add to them."
    )


def _models(study: Study) -> str:
    model = mixed_model(study.table, study.model_settings(study.table))
    return f"Where features were tested one at a time, each was fitted by {model}."


def _plain_tests(_: Study) -> str:
    return (
        f"That formula was fitted to {listed(MEASURES, len(MEASURES))} in whole utterances too, with "
        "p corrected across them (Holm 1979)."
    )


def _paper_tests(study: Study) -> str:
    return (
        "For the rhythm formant variances and DCT coefficients, p was corrected across features "
        f"(Holm 1979) and, in contrasts, across pairs by Bonferroni's method (α = "
        f"{study.settings.alpha:g})."
    )


def _prosody_tests(_: Study) -> str:
    return "For the prosodic measures, p was corrected across them all (Holm 1979)."


def _svm(study: Study) -> str:
    return f"Each pair of groups was classified by {svm(study.settings)}"


def _windows(study: Study) -> str:
    if len(study.settings.windows) == 1:
        return ""
    return (
        f"Windows of {numbers(study.settings.windows)} s were compared on the same utterances, "
        "leaving out any that fitted under half of a group's."
    )


def _matching(_: Study) -> str:
    return "For what follows, utterances lost their middles until the groups' lengths matched."


def _distances(_: Study) -> str:
    return (
        "Distances between groups were root mean squares over the prosodic measures, in SDs between "
        "speakers and corrected for sampling error, with intervals from a jackknife over speakers."
    )


def _verdicts(study: Study) -> str:
    across = ""
    if len(study.groups) > 2:
        across = (
            ", for all groups at once and for each pair. The pairs had more permutations where "
            "their correction needed it (Benjamini and Hochberg 1995)"
        )
    rows = ", from each speaker's means," if study.settings.paired_speakers else ""
    check, terms = "", "group"
    if has_genders(study.table):
        check, terms = "against gender, ", "group, gender where it could be estimated,"
    return (
        f"Verdicts rested on the ridge's test of the prosodic measures{across}. Each was checked "
        f"{check}against speakers who sound alike, and against the noise, bandwidth, echo and "
        f"level of the recordings. Differences in {listed(MEASURES, len(MEASURES))} were "
        f"estimated{rows} by mixed models with {terms} and a random intercept for speaker (Kenward "
        "and Roger 1997), corrected across measures and pairs (Holm 1979)."
    )


def _power(_: Study) -> str:
    return "Reliability came from variance components, and power from a t test on speakers' means."


def _alterations(_: Study) -> str:
    return (
        "The starts of a sample of whole utterances were also measured with added echo or noise, "
        "with shifted formants, with shuffled syllables, and as a buzz."
    )


def _stories(study: Study) -> str:
    settings = study.settings
    return (
        "Each long recording, or the speaker's longest turn in it, was also taken whole. Its three "
        f"strongest rhythm formants (Gibbon 2023) below {settings.story_top_hz:g} Hz came from the "
        f"mean spectrum of {settings.story_window_s:g} s windows, and were compared with those of "
        f"{SURROGATES} surrogates in which pieces of the envelope were shuffled. A rate was ranked "
        "before a multiple of itself that was under 3 dB stronger."
    )


def _story_windows(_: Study) -> str:
    return (
        f"Excerpts of {EXCERPT_S} s were classified by their spectra in half-octave bands, from "
        f"windows of {numbers(WINDOWS_S)} s."
    )


STEPS: dict[str, Callable[[Study], str]] = {
    "pitch": _pitch,
    "envelopes": _envelopes,
    "spectrograms": _spectrograms,
    "variances": _variances,
    "DCT": _dct,
    "MFCC": _mfcc,
    "intervals": _intervals,
    "short utterances": _short_utterances,
    "further sets": _further_sets,
    "prosody": _prosody,
    "mixed models": _models,
    "paper's tests": _paper_tests,
    "plain measures' tests": _plain_tests,
    "prosody's tests": _prosody_tests,
    "SVM": _svm,
    "ridge": ridge,
    "windows": _windows,
    "alterations": _alterations,
    "stories": _stories,
    "story windows": _story_windows,
    "matched lengths": _matching,
    "distances": _distances,
    "verdicts": _verdicts,
    "power": _power,
}
BUILT_ON = {
    "envelopes": ["pitch"],
    "spectrograms": ["envelopes"],
    "variances": ["spectrograms"],
    "DCT": ["spectrograms"],
    "short utterances": ["intervals"],
    "prosody": ["pitch"],
    "paper's tests": ["variances", "DCT", "mixed models"],
    "plain measures' tests": ["intervals", "prosody", "mixed models"],
    "prosody's tests": ["prosody", "mixed models"],
    "further sets": ["variances", "DCT", "MFCC", "intervals", "prosody"],
    "stories": ["envelopes"],
    "distances": ["prosody", "matched lengths"],
    "verdicts": ["prosody", "intervals", "ridge", "matched lengths"],
}
"""The steps that must be described if another is."""
