"""Compressed and streamed audio, through PyAV.

Such a file's header gives no length, or a wrong one, and its timestamps may be rounded. So its
packets are counted once, far quicker than they are decoded, and a span is found by that count.
"""

import bisect
import itertools
import re
from array import array
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import av
import numpy as np

from sepwer.errors import SepwerError, require
from sepwer.types import Array

TRUNCATED = "is truncated: it ends before it should"
_OPTIONS = {
    # FFmpeg also opens playlists, which name other files and addresses.
    "format_whitelist": "aac,aiff,amr,caf,flac,matroska,mov,mp3,ogg,wav",
    "protocol_whitelist": "file",
}
_CUT_SHORT = re.compile("ended prematurely|partial file")  # in FFmpeg's log
_MP3_FRAME = re.compile(rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb]")  # as against a tag or padding
_STEADY_CODECS = ("aac", "alac", "flac", "mp3", "opus")  # equal durations hold equal samples
_EDGE = 8  # packets at each end, from which a decoder may trim the encoder's padding
_RUN_UP = 1.0  # seconds decoded before a span, for the decoder's state to settle
_GAP = 0.2  # seconds without packets that are silence, not a jittery clock
_SLACK = 0.1  # seconds by which a whole file may fall short of its header


@dataclass
class Stream:
    """A file's main audio track."""

    path: Path
    is_unfinished: bool  # a WAV file whose samples go on past the end that its header gives
    channels: int = 0
    sample_rate: int = 0
    starts: "array[int]" = field(default_factory=lambda: array("q", [0]))  # of packets, in samples
    stamps: "array[int]" = field(default_factory=lambda: array("q"))  # their timestamps
    can_seek: bool = True
    can_hold_nan = False

    @property
    def frames(self) -> int:
        return self.starts[-1]

    def read(self, start: int, stop: int) -> Array:
        """Float32 `(samples, channels)`."""
        audio = np.zeros((stop - start, self.channels), np.float32)
        run_up = start - _RUN_UP * self.sample_rate
        first = bisect.bisect(self.starts, run_up) - 1 - _EDGE
        with _opened(self) as (track, _):
            first = first if first > _EDGE and self.can_seek else 0
            decoder = _Decoder(track)
            for number, packet in enumerate(self._packets_from(track, first), first):
                position = self.starts[number]
                if position >= stop:
                    break
                for block in decoder.samples(packet):
                    part = block[max(0, start - position) : max(0, stop - position)]
                    audio[max(0, position - start) :][: len(part)] = part
                    position += len(block)
        return audio

    def _packets_from(self, track: Any, first: int) -> Iterator[Any]:
        if not first:
            return _packets(track)
        stamp = self.stamps[first]
        track.container.seek(self.stamps[first - _EDGE], stream=track)
        packets = itertools.dropwhile(lambda packet: packet.pts < stamp, _packets(track))
        found = next(packets, None)
        require(found is not None and found.pts == stamp, f"{self.path}: its index is damaged")
        return itertools.chain([found], packets)


def open_stream(path: Path, *, is_unfinished: bool, longest: float) -> Stream:
    """The counted file. Counting stops past `longest` seconds, as such a file will be refused."""
    status = path.stat()
    key = (path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    if (stream := _counted.get(key)) is None:
        _count(stream := Stream(path, is_unfinished), longest)
        if stream.frames <= longest * stream.sample_rate:
            if len(_counted) >= 256:
                _counted.clear()
            _counted[key] = stream
    return replace(stream, path=path)


_counted: dict[tuple[Path, int, int, int], Stream] = {}


def _count(stream: Stream, longest: float) -> None:
    with _opened(stream) as (track, log):
        path, decoder = stream.path, _Decoder(track)
        stream.can_seek = track.container.format.name != "ogg"  # each joined part has its own setup
        tick, last = float(track.time_base), None
        for last, samples in _measured(track, decoder):
            stamp = last.pts or 0
            if stream.stamps:
                step = (stamp - stream.stamps[-1]) * tick * decoder.sample_rate
                stream.can_seek &= stamp > stream.stamps[-1] or len(stream.stamps) < _EDGE
                if step - (stream.frames - stream.starts[-2]) > _GAP * decoder.sample_rate:
                    stream.starts[-1] = stream.starts[-2] + round(step)
            stream.stamps.append(stamp)
            stream.starts.append(stream.frames + samples)
            if stream.frames > longest * max(decoder.sample_rate, 1):
                break
        else:
            require(stream.frames, f"{path}: holds no samples")
            seconds = stream.frames / decoder.sample_rate
            require(not _is_truncated(track, last, seconds, log), f"{path}: {TRUNCATED}")
        stream.channels, stream.sample_rate = decoder.channels, decoder.sample_rate


def _measured(track: Any, decoder: "_Decoder") -> Iterator[tuple[Any, int]]:
    """Each packet and its number of samples. Only those unlike any before are decoded."""
    is_steady = track.codec_context.codec.canonical_name in _STEADY_CODECS
    known: dict[int, int] = {}  # a duration -> its samples
    heard = 0  # packets that had samples
    packets = _packets(track)
    ahead = deque(itertools.islice(packets, _EDGE))
    while ahead:
        packet = ahead.popleft()
        ahead.extend(itertools.islice(packets, 1))
        is_ordinary = is_steady and heard > _EDGE and len(ahead) == _EDGE and packet.duration
        if not (is_ordinary and (samples := known.get(packet.duration, 0))):
            samples = sum(frame.samples for frame in decoder.frames(packet))
            if is_ordinary:
                known[packet.duration] = samples
        heard += samples > 0
        yield packet, samples


def _is_truncated(track: Any, last: Any, seconds: float, log: list[tuple[int, str, str]]) -> bool:
    messages = " ".join(message for _, _, message in log)
    kind = track.container.format.name
    if kind in ("wav", "aiff", "ogg"):
        return False  # judged before they came here
    promised = 0 if "Estimating duration" in messages else (track.duration or 0) * track.time_base
    is_cut_frame = kind == "mp3" and _is_cut_mp3_frame(bytes(last))
    return bool(
        seconds < promised - _SLACK
        or last.is_corrupt
        or is_cut_frame
        or _CUT_SHORT.search(messages)
    )


def _is_cut_mp3_frame(packet: bytes) -> bool:
    """The decoder makes do with part of a frame, but the parser waits for the rest."""
    return bool(_MP3_FRAME.match(packet)) and not av.CodecContext.create("mp3", "r").parse(packet)


def _packets(track: Any) -> Iterator[Any]:
    return (packet for packet in track.container.demux(track) if packet.size)


@contextmanager
def _opened(stream: Stream) -> Iterator[tuple[Any, list[tuple[int, str, str]]]]:
    """The main audio track, and FFmpeg's log, which alone tells of some faults."""
    path, options = stream.path, _OPTIONS | {"ignore_length": str(int(stream.is_unfinished))}
    level, skips = av.logging.get_level(), av.logging.get_skip_repeated()
    av.logging.set_level(av.logging.WARNING)
    av.logging.set_skip_repeated(False)
    try:
        with (
            av.logging.Capture() as log,
            av.open(f"file:{path}", container_options=options, metadata_errors="ignore") as file,
        ):
            track = file.streams.best("audio")
            require(track is not None, f"{path}: has no audio track")
            yield track, log
    except av.FFmpegError as error:
        if any("moov atom not found" in message for _, _, message in log):
            raise SepwerError(f"{path}: is truncated, or no MP4 file: it has no index") from None
        raise SepwerError(f"{path}: not readable as audio ({error.strerror})") from None
    finally:
        av.logging.set_level(level)
        av.logging.set_skip_repeated(skips)


class _Decoder:
    def __init__(self, track: Any) -> None:
        self.channels = self.sample_rate = 0  # those of the first frame: a header's may be wrong
        self._name = track.container.name.removeprefix("file:")
        self._codec = own = track.codec_context
        require(own is not None, f"{self._name}: not readable as audio (unknown codec)")
        if own.name == "opus":  # FFmpeg's own decoder holds samples back for the next packet
            self._codec = av.CodecContext.create("libopus", "r")
            self._codec.extradata, self._codec.layout = own.extradata, own.layout
            self._codec.options = {"request_sample_fmt": "flt"}
        self._to_float = av.AudioResampler("flt")

    def frames(self, packet: Any) -> list[av.AudioFrame]:
        try:
            frames: list[av.AudioFrame] = self._codec.decode(packet)
        except av.InvalidDataError:
            if self._codec.codec.canonical_name == "mp3":
                return []  # tags stand between the frames of MP3 files that were joined
            raise SepwerError(f"{self._name}: is truncated or damaged") from None
        for frame in frames:
            shape = frame.layout.nb_channels, frame.sample_rate
            require(
                not self.channels or shape == (self.channels, self.sample_rate),
                f"{self._name}: changes its sample rate or channels part-way",
            )
            self.channels, self.sample_rate = shape
        return frames

    def samples(self, packet: Any) -> Iterator[Array]:
        """Blocks of `(samples, channels)`."""
        for frame in self.frames(packet):
            for block in self._to_float.resample(frame):
                yield block.to_ndarray().reshape(-1, self.channels)
