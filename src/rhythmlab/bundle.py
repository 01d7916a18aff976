"""Where the files are that come with rhythmlab: inside an installed package, or in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
INSTALLED = (PACKAGE / "bundled").is_dir()
_ROOT = PACKAGE / "bundled" if INSTALLED else PACKAGE.parents[1]
NOTEBOOKS = _ROOT / "notebooks"
DATA = _ROOT / "data"
NETWORK_WEIGHTS = PACKAGE / "acoustics/network.npz"
FITTED_WEIGHTS = PACKAGE / "acoustics/fitted.npz"
VOICE_WEIGHTS = PACKAGE / "acoustics/voiceprints.npz"
