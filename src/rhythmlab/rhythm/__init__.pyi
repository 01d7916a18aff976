from .alterations import altered_envelopes as altered_envelopes
from .band_tables import band_contours as band_contours
from .band_tables import mean_syllable as mean_syllable
from .band_tables import tempo_spectra as tempo_spectra
from .band_tables import voicing_coupling as voicing_coupling
from .established import interval_measures as interval_measures
from .paper import envelope_features as envelope_features
