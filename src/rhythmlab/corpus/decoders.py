"""Two decoders behind one interface: libsndfile, which can seek, and FFmpeg for all else.

Both give float32 blocks of shape (samples, channels). Both raise `Unusable` if a file holds less
sound than it should.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
import soundfile

from rhythmlab.corpus.finding import BROKEN_LINK
from rhythmlab.corpus.integrity import UNDECODABLE, declares_its_length, require_whole
from rhythmlab.corpus.streamed import Streamed
from rhythmlab.errors import Cause, Unusable
from rhythmlab.limits import HIGHEST_RATE_HZ, LOWEST_RATE_HZ

# A WAV or AIFF file begins with 4 bytes that name its layout, 4 of size, and 4 that name its type.
_SIGNATURE_BYTES = 12
_CHUNKED_LAYOUTS = (b"RIFF", b"RIFX", b"RF64", b"FORM")
_CHUNKED_TYPES = (b"WAVE", b"AIFF", b"AIFC")

_SEEKABLE_BLOCK_SAMPLES = 2**18
_UNKNOWN_LENGTH_SAMPLES = 2**62  # libsndfile reports at least this many if it does not know
_INT16_STEP = np.float32(2**-15)


class Seekable:
    """Uncompressed or FLAC sound, whose `length` in samples is known."""

    def __init__(self, file: soundfile.SoundFile) -> None:
        self.file = file
        self.rate = int(file.samplerate)
        self.channel_count = int(file.channels)
        self.length = int(file.frames)

    def declared_s(self) -> float:
        """The length that the header states."""
        return self.length / self.rate

    def read(self, start: int, count: int) -> np.ndarray:
        """`count` samples, from sample `start` on."""
        try:
            self.file.seek(start)
            if self.file.subtype == "PCM_16":  # several times faster than libsndfile's conversion
                block = self.file.read(count, "int16", always_2d=True) * _INT16_STEP
            else:
                block = self.file.read(count, "float32", always_2d=True)
        except soundfile.LibsndfileError:
            raise Unusable(UNDECODABLE, Cause.DAMAGED) from None
        if len(block) < count:
            message = "truncated: it ends before the length that its header declares"
            raise Unusable(message, Cause.DAMAGED)
        return block

    def blocks(self) -> Iterator[np.ndarray]:
        """The whole sound, a block at a time."""
        for start in range(0, self.length, _SEEKABLE_BLOCK_SAMPLES):
            yield self.read(start, min(_SEEKABLE_BLOCK_SAMPLES, self.length - start))

    def close(self) -> None:
        """Close the file."""
        self.file.close()


def _open_seekable(path: Path) -> Seekable | None:
    """None if libsndfile cannot open the file, or cannot seek exactly in it."""
    try:
        file = soundfile.SoundFile(path)
    except soundfile.LibsndfileError:
        return None
    length_is_known = 0 < file.frames < _UNKNOWN_LENGTH_SAMPLES
    if length_is_known and file.seekable() and "MPEG" not in file.subtype:
        return Seekable(file)
    file.close()
    return None


def _choose_decoder(path: Path) -> Seekable | Streamed:
    with path.open("rb") as file:
        signature = file.read(_SIGNATURE_BYTES)
        if not signature:
            raise Unusable("empty file (0 bytes)", Cause.UNREADABLE)
        require_whole(file, signature)
        if signature.startswith(_CHUNKED_LAYOUTS) and signature[8:] in _CHUNKED_TYPES:
            may_seek = declares_its_length(file)
        else:
            may_seek = signature.startswith((b"fLaC", b"NIST"))
    if may_seek:
        decoder = _open_seekable(path)
        if decoder is not None:
            return decoder
    return Streamed(path, is_wave=signature[8:] == b"WAVE")


@contextmanager
def open_decoder(path: Path) -> Iterator[Seekable | Streamed]:
    """The decoder that suits the file's content, whatever its name says."""
    try:
        if path.is_symlink() and not path.exists():
            raise Unusable(BROKEN_LINK, Cause.NOT_FOUND)
        if not path.is_file():
            raise Unusable("file not found", Cause.NOT_FOUND)
        with closing(_choose_decoder(path)) as decoder:
            if not LOWEST_RATE_HZ <= decoder.rate <= HIGHEST_RATE_HZ:
                raise Unusable(f"unusable sample rate ({decoder.rate} Hz)", Cause.UNREADABLE)
            yield decoder
    except OSError as error:
        raise Unusable(f"cannot be read: {error.strerror}", Cause.UNREADABLE) from None


def sound_track_count(path: Path) -> int:
    """How many a file has. One that cannot be read has none, and is listed when it is measured."""
    with suppress(Unusable), open_decoder(path) as decoder:
        return len(decoder.container.streams.audio) if isinstance(decoder, Streamed) else 1
    return 0
