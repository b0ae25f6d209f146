"""Separation methods."""

from sepwer.separation.convolutive.best import Best
from sepwer.separation.convolutive.cacgmm import CACGMM
from sepwer.separation.convolutive.fastmnmf import FastMNMF
from sepwer.separation.convolutive.ilrma import ILRMA
from sepwer.separation.convolutive.iva import AuxIVA
from sepwer.separation.convolutive.tiss import TISS
from sepwer.separation.convolutive.wpe import WPE
from sepwer.separation.ica import FastICA
from sepwer.separation.meetings.guided import GSS
from sepwer.separation.oracles import OracleIRM, OracleMVDR
from sepwer.separation.parafac import OnlineParafac, Parafac, count_talkers

__all__ = [
    "CACGMM",
    "GSS",
    "ILRMA",
    "TISS",
    "WPE",
    "AuxIVA",
    "Best",
    "FastICA",
    "FastMNMF",
    "OnlineParafac",
    "OracleIRM",
    "OracleMVDR",
    "Parafac",
    "count_talkers",
]
