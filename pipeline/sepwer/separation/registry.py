"""The built-in methods, by name."""

from collections.abc import Callable
from typing import Any

from sepwer.separation import ica, parafac
from sepwer.separation.convolutive.best import Best
from sepwer.separation.convolutive.cacgmm import CACGMM
from sepwer.separation.convolutive.fastmnmf import FastMNMF
from sepwer.separation.convolutive.ilrma import ILRMA
from sepwer.separation.convolutive.iva import AuxIVA
from sepwer.separation.convolutive.tiss import TISS
from sepwer.separation.convolutive.wpe import WPE
from sepwer.separation.meetings.guided import GSS
from sepwer.separation.oracles import OracleIRM, OracleMVDR
from sepwer.types import Method

METHODS: dict[str, Callable[..., Method]] = {
    **ica.METHODS,
    **parafac.METHODS,
    "auxiva": AuxIVA,
    "ilrma": ILRMA,
    "fastmnmf": FastMNMF,
    "cacgmm": CACGMM,
    "t-iss": TISS,
    "best": Best,
    "gss": GSS,
    "oracle-irm": OracleIRM,
    "oracle-mvdr": OracleMVDR,
}
FRONT_ENDS: dict[str, Callable[..., Any]] = {"wpe": WPE}
