"""When a method's or a recogniser's stored result may be used.

No hash sees all that a user's plug-in depends on. So each of its results names the run that made
it, and a later run computes one of those again before it believes the others.
"""

import uuid
from dataclasses import dataclass, field
from typing import Any

from sepwer.digest import digest
from sepwer.plugins.adapter import Part
from sepwer.store import Store


@dataclass(frozen=True)
class Reuse:
    store: Store
    in_this_process: bool = False
    run: str = field(default_factory=lambda: uuid.uuid4().hex)

    def recall(self, kind: str, part: Part, inputs: object) -> tuple[Any, str | None]:
        """The stored result or None, and the run that made it if that has yet to be checked."""
        record = self._may_store(part) and self.store.get(kind, digest(part.identity.key, inputs))
        if not record:
            return None, None
        result, maker = record
        if part.is_built_in or maker == self.run:
            return result, None
        if self.store.get("checks", digest(part.identity.key, maker)) == "differed":
            return None, None
        is_checked = self.store.get("checks", digest(part.identity.key, maker, self.run))
        return result, None if is_checked else maker

    def checked(self, part: Part, maker: str, *, is_same: bool) -> None:
        """Tell all workers how one of that run's results compared. A difference holds for good."""
        if is_same:
            self.store.put("checks", digest(part.identity.key, maker, self.run), "same")
        else:
            self.store.put("checks", digest(part.identity.key, maker), "differed")

    def keep(self, kind: str, part: Part, inputs: object, result: object) -> None:
        if self._may_store(part) and part.identity.still_holds():
            self.store.put(kind, digest(part.identity.key, inputs), [result, self.run])

    def _may_store(self, part: Part) -> bool:
        return bool(part.identity.key) and not (self.in_this_process and part.may_run_old_code)
