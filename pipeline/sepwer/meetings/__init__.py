"""One meeting's way from a user's recording to its transcript."""

from sepwer.meetings.transcript import Transcript, transcribe_meeting

__all__ = ["Transcript", "transcribe_meeting"]
