"""Audio files as phones, browsers and meeting tools write them."""

import av
import numpy as np


class Pipe(bytearray):
    """An encoder cannot go back to finish the header."""

    write = bytearray.extend


def chirps(seconds, rate, channels=1):
    """`(channels, samples)` that every codec keeps well, and that no shift maps onto itself."""
    time = np.arange(round(seconds * rate)) / rate
    tones = [np.sin(2 * np.pi * (300 + 130 * n) * time + 90 * np.sin(1.7 * time)) for n in range(8)]
    return (0.3 * np.stack(tones[:channels])).astype(np.float32)


def encode(
    path, audio, rate, kind, codec, *, piped=False, video=0, pause=0, bit_rate=None, **options
):
    """Write a file and give its bytes. `video` and `pause` are seconds of pictures and of a gap."""
    layout = {1: "mono", 2: "stereo", 8: "7.1(wide)"}[len(audio)]
    pipe = Pipe()
    with av.open(pipe if piped else str(path), "w", kind, options) as container:
        if video:
            screen = container.add_stream("libvpx" if kind == "webm" else "mpeg4", 1)
            screen.width = screen.height = 16
        track = container.add_stream(codec, rate, layout=layout)
        track.bit_rate = bit_rate or 48_000 * len(audio)
        frame = av.AudioFrame.from_ndarray(audio.T.reshape(1, -1).copy(), "flt", layout)
        frame.sample_rate, frame.pts = rate, 0
        packets = [*track.encode(frame), *track.encode()]
        for packet in packets[len(packets) // 2 :] if pause else ():
            packet.pts = packet.dts = packet.pts + round(pause / packet.time_base)
        for second in range(video):
            picture = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))
            picture.pts = second
            packets += screen.encode(picture)
        container.mux(packets + (screen.encode() if video else []))
    if piped:
        path.write_bytes(pipe)
    return path.read_bytes()
