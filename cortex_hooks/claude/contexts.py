"""What one reader has been given: a session, its sub-agent, and its count of compactions."""

from collections.abc import Sequence

from cortex_engine.state import State


class Context:
    def __init__(self, state: State, session_id: str, agent_id: str = "") -> None:
        self._state, self._session_id = state, session_id
        self.compactions, self.is_owed_wakeup = state.session(session_id) or (0, False)
        self.name = f"{session_id}/{agent_id}/{self.compactions}"

    @staticmethod
    def begin(state: State, session_id: str, source: str) -> None:
        """A resumed conversation keeps its history. Any other start has none, so it is owed all."""
        known = state.session(session_id)
        if known is None or source != "resume":
            state.put_session(session_id, known[0] + 1 if known else 0, True)

    def woken(self) -> None:
        self._state.put_session(self._session_id, self.compactions, False)

    def seen(self) -> dict[str, float]:
        return self._state.seen(self.name)

    def mark_seen(self, notes: Sequence[str], request: str) -> None:
        self._state.mark_seen(self.name, notes if self._session_id else [], request)
