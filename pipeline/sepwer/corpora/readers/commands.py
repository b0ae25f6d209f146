"""Commands in wav.scp and in Lhotse's recordings. None is ever run.

One that only decodes a file, and perhaps resamples it or takes one channel, is replaced by that
file. Any other option could change what is heard, so it is refused.
"""

import re
from typing import NamedTuple

from sepwer.errors import SepwerError

_FILE = r"""(?P<file>"[^"]+"|'[^']+'|[^\s'";&<>-][^\s;&<>]*|-)"""
_SPH2PIPE = r"(?: -f (?:wav|rif)| -p| -c [12])*"
_SOX_GLOBAL = r" -[qDRG]| -V\d?| --no-dither| --ignore-length"
_SOX_TYPE = r" (?:-t ?|--type[ =])\.?(?:wav|wavpcm|flac|mp3|sph|nist|ogg|vorbis|opus|aiff?)"
_SOX_SAMPLES = r" (?:-b ?|--bits[ =])(?:16|24|32)| (?:-e ?|--encoding[ =])(?:signed|float)\S*| -L"
_SOX_OUTPUT = r" (?:-r ?|--rate[ =])[\d.]+k?| (?:-c ?|--channels[ =])1"
_SOX_EFFECTS = r" remix (?:[1-9]\d*|-)| channels 1| rate(?: -[vhm])?(?: [\d.]+k?)?| dither"
_FFMPEG_GLOBAL = (
    r" -(?:y|nostdin|hide_banner|nostats|vn|bitexact)| -(?:v|loglevel|threads) \S+| -f (?:wav|flac)"
)
_FFMPEG_OUTPUT = (
    r" -ar \d+k?| -ac 1| -(?:ab|b:a) \w+| -(?:acodec|c:a|codec:a) pcm_[sf](?:16|24|32)le"
    r"""| -sample_fmt s16| -map_channel 0\.0\.\d+| -af ['"]pan=(?:mono|1c)\|c0=c\d+['"]"""
)
_DECODERS = (
    rf"cat {_FILE}",
    rf"flac(?: -[cds]+| --(?:stdout|decode|silent|totally-silent))+ {_FILE}",
    rf"sph2pipe{_SPH2PIPE} {_FILE}{_SPH2PIPE}",
    rf"sox(?:{_SOX_GLOBAL}|{_SOX_TYPE}|{_SOX_SAMPLES})* {_FILE}"
    rf"(?:{_SOX_GLOBAL}|{_SOX_TYPE}|{_SOX_SAMPLES}|{_SOX_OUTPUT})+ -(?:{_SOX_EFFECTS})*",
    rf"ffmpeg(?:{_FFMPEG_GLOBAL}| -f (?:mp3|ogg))* -i {_FILE}"
    rf"(?:{_FFMPEG_GLOBAL}|{_FFMPEG_OUTPUT})* (?:-|pipe:1?|/dev/stdout)(?:{_FFMPEG_GLOBAL})*",
)
_STAGE = r"""(?:"[^"]*"|'[^']*'|[^|])+"""
_STANDARD_INPUT = ("-", "pipe:", "pipe:0", "/dev/stdin")


class Source(NamedTuple):
    file: str
    channel: int | None = None  # from 0
    is_mono: bool = False  # whatever the file has, the command gives one channel


def decoded_source(command: str) -> Source:
    """What the command, or a pipeline of such commands, would decode."""
    first, *later = map(_decoded, re.findall(_STAGE, command.strip()) or [""])
    for stage in later:
        if stage.file not in _STANDARD_INPUT or (first.is_mono and stage.channel):
            raise _refusal()
        first = first if first.is_mono else stage._replace(file=first.file)
    return first


def _decoded(stage: str) -> Source:
    words = re.findall(r"""(?:"[^"]*"|'[^']*'|\S)+""", re.sub(r"2> ?/dev/null", "", stage))
    stage = re.sub(r"^\S*/", "", " ".join(words))  # the program's folder
    match = next(filter(None, (re.fullmatch(pattern, stage) for pattern in _DECODERS)), None)
    if not match:
        raise _refusal()
    options = stage[: match.start("file")] + stage[match.end("file") :]
    from_one = re.search(r"(?:^sph2pipe.* -c| remix) (\d+)", options)
    from_zero = re.search(r"(?: -map_channel 0\.0\.|c0=c)(\d+)", options)
    channel = int(from_one[1]) - 1 if from_one else int(from_zero[1]) if from_zero else None
    is_mixed_down = bool(re.search(r"(?:-a?c ?|channels[ =])1|remix -", options))
    return Source(match["file"].strip("'\""), channel, is_mixed_down or channel is not None)


def _refusal() -> SepwerError:
    return SepwerError(
        "the audio comes from a command that does more than decode a file, and sepwer never runs "
        "one; list a file"
    )
