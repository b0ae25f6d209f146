"""Separation methods, and the contract under which they and users' own are run."""

from sepwer.separation.chain import Chain
from sepwer.separation.contract import check_separator
from sepwer.separation.convolutive.best import Best
from sepwer.separation.convolutive.cacgmm import CACGMM
from sepwer.separation.convolutive.fastmnmf import FastMNMF
from sepwer.separation.convolutive.ilrma import ILRMA
from sepwer.separation.convolutive.iva import AuxIVA
from sepwer.separation.convolutive.tiss import TISS
from sepwer.separation.convolutive.wpe import WPE
from sepwer.separation.ica import FastICA
from sepwer.separation.oracles import OracleIRM, OracleMVDR
from sepwer.separation.parafac import OnlineParafac, Parafac, count_talkers
from sepwer.separation.parsing import parse_method, parse_methods
from sepwer.separation.separating import separate

__all__ = [
    "CACGMM",
    "ILRMA",
    "TISS",
    "WPE",
    "AuxIVA",
    "Best",
    "Chain",
    "FastICA",
    "FastMNMF",
    "OnlineParafac",
    "OracleIRM",
    "OracleMVDR",
    "Parafac",
    "check_separator",
    "count_talkers",
    "parse_method",
    "parse_methods",
    "separate",
]
