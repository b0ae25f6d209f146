"""The signal metrics of every run. Scoring, tables, plots and tests learn of them here."""

from functools import partial

from sepwer.metrics.metric import Metric
from sepwer.metrics.signal import LIMIT_DB, psnr, si_sdr

_in_decibels = partial(Metric, unit="dB", worst=-LIMIT_DB, prominence="listed")

METRICS = {
    metric.name: metric
    for metric in (
        _in_decibels(name="sdr", title="SDR", function=lambda o: o.bss["sdr"], prominence="main"),
        _in_decibels(
            name="sir", title="SIR", function=lambda o: o.bss["sir"], prominence="plotted"
        ),
        _in_decibels(name="sar", title="SAR", function=lambda o: o.bss["sar"]),
        _in_decibels(
            name="si_sdr", title="SI-SDR", function=lambda o: si_sdr(o.reference, o.audio)
        ),
        _in_decibels(name="psnr", title="PSNR", function=lambda o: psnr(o.reference, o.audio)),
    )
}
