from .found_intervals import manners as manners
from .mel import mel_filters as mel_filters
from .mfcc import mfccs as mfccs
