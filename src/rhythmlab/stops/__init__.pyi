from .single import find_token as find_token
from .single import formant_tracks as formant_tracks
from .single import frame_measures as frame_measures
from .tokens import Token as Token
