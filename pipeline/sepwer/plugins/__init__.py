"""Naming, loading, identifying and checking methods and recognisers: users' own, and sepwer's."""

from sepwer.plugins.contract import check_separator
from sepwer.plugins.methods import Chain
from sepwer.plugins.naming import parse_method, parse_methods
from sepwer.plugins.recording import separate

__all__ = ["Chain", "check_separator", "parse_method", "parse_methods", "separate"]
