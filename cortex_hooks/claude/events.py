"""One handler for each hook. None of them blocks a prompt or grants a permission."""

import dataclasses
import json
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from cortex_engine.engine import Engine
from cortex_engine.errors import CortexError, Unreadable
from cortex_engine.health import Problem, log
from cortex_engine.recall import query
from cortex_engine.text import clean
from cortex_hooks import reports
from cortex_hooks.claude import blocks, feedback, prompts, statusline
from cortex_hooks.claude.activity import Activity, Turn
from cortex_hooks.claude.caller import Caller
from cortex_hooks.claude.session import Recall, Session
from cortex_hooks.claude.shell import Shell
from cortex_hooks.shell import ledger
from cortex_launcher import spool

Json = dict[str, Any]

# A session id that leaves no trace: `cortex doctor` sends it.
PROBE = "cortex-doctor"

# The client's limit is 10,000 UTF-16 units; past it the model gets a file path instead.
_LARGEST_CONTEXT = 9_500


class Events:
    def __init__(self, engine: Engine, activity: Activity) -> None:
        self._engine, self._activity = engine, activity
        self._later = ThreadPoolExecutor(1)

    def answer(self, event: str, body: bytes, caller: Caller) -> str:
        """What the hook prints."""
        handlers: dict[str, Callable[[Session, str, Json], Json]] = {
            "session-start": self._session_start,
            "prompt": self._prompt,
            "before-tool": self._before_tool,
            "after-tool": self._after_tool,
        }
        payload = _object(body)
        session_id = _text(payload, "session_id")
        workspace = payload.get("workspace")
        folder = _text(workspace, "project_dir") or _text(payload, "cwd")
        caller = dataclasses.replace(caller, folder=caller.folder or folder)
        if event == "prompt":
            self._engine.health.clear("hook")
        self.collect_misses()
        if event == "status":
            return self._status_line(session_id, caller) + "\n"
        if event not in handlers or not payload or not caller.folder or caller.seconds_left < 0:
            return ""
        try:
            session = Session(
                self._engine, self._activity, caller, starting=event == "session-start"
            )
        except Unreadable as error:
            warning = {"systemMessage": f"Cortex is paused: {error}"}
            return json.dumps(warning) if event == "session-start" else ""
        if session.view.switched_off_by:
            return ""
        if session_id != PROBE:
            self._defer(self._engine.state.note_event, event)
        output = handlers[event](session, session_id, payload)
        if session_id != PROBE and (untold := self._activity.take_untold(session.project.name)):
            output["systemMessage"] = "\n".join([*untold, output.get("systemMessage", "")]).strip()
        return json.dumps(output) if output else ""

    def collect_misses(self) -> None:
        """Take in what the launcher spooled about hooks that got no answer."""
        state = self._engine.state
        for miss in spool.drain(str(self._engine.home)):
            self.flush()
            state.retract(miss["request"])
            if (session_id := clean(miss["session"])) and session_id != PROBE:
                self._begin_context(session_id, miss["source"])
            if miss["reason"]:
                detail = f"the {miss['event']} hook got no answer ({miss['reason']})"
                remedy = "It clears with the next prompt; if it returns, see engine.log."
                self._engine.health.report("hook", Problem("a hook failed", detail, remedy))

    def flush(self) -> None:
        """Wait for the bookkeeping that was put off until after a reply."""
        self._later.submit(lambda: None).result()

    def _session_start(self, session: Session, session_id: str, payload: Json) -> Json:
        source = _text(payload, "source")
        self._begin_context(session_id, source)
        if session.caller.is_headless and any(session.note_counts().values()):
            # Its prompt follows at once, and has less time to wait for the model than this has.
            self._engine.load_model()
            self._engine.model.wait(session.caller.seconds_left - 0.5)
            if session.caller.seconds_left > 1:
                self._engine.keeper.embed_few()
        output = _context("SessionStart", self._owed_wakeup(session, session_id))
        if session_id != PROBE and (news := session.tend_code()) and source == "startup":
            output["systemMessage"] = news
        self._activity.turns.put(session_id, Turn([], session.caller.elapsed_ms))
        problems = self._engine.health.problems()
        if source == "startup" and (serious := problems.keys() & {"state", "write", "job"}):
            problem = problems[min(serious)]
            output["systemMessage"] = f"Cortex: {problem.detail} {problem.remedy}"
        return output

    def _prompt(self, session: Session, session_id: str, payload: Json) -> Json:
        prompt = prompts.parse(_text(payload, "prompt", as_is=True))
        if prompt is None or not (prompt.command or prompt.request):
            return {}
        turn = self._activity.turns.put(session_id, Turn())
        if not session.caller.is_headless or session.config.get("capture.headless"):
            self._activity.hear(session.project.name, prompt.typed)
        wakeup = self._owed_wakeup(session, session_id)
        if prompt.ours or not prompt.request:
            self._activity.commanded.put(session.project.name, time.time())
            text = self._report(session, session_id, prompt)
        else:
            context, subjects = self._context_of(session_id), self._activity.subjects
            request = self._engine.request(
                prompt.request, (session_id and subjects.get(session_id)) or ""
            )
            subjects.put(session_id, request.subject)
            recall = session.recall(request, self._engine.state.seen(context))
            text = recall.block
            if self._deliver(session, session_id, "prompt", prompt.request, recall):
                given = [entry.id for entry in recall.given] if session_id else []
                self._engine.state.mark_seen(context, given, session.caller.request)
        turn.hook_ms = session.caller.elapsed_ms
        if wakeup and len(wakeup) + len(text) >= _LARGEST_CONTEXT:
            wakeup = session.wakeup((_LARGEST_CONTEXT - len(text.encode())) // 4)[0]
        return _context("UserPromptSubmit", f"{wakeup}\n{text}".strip())

    def _before_tool(self, session: Session, session_id: str, payload: Json) -> Json:
        tool, given = _text(payload, "tool_name"), payload.get("tool_input")
        if tool == "Bash" and isinstance(given, dict):
            return _shell(session, payload).before_bash(given, _text(given, "command"))
        if tool == "Write":
            return _shell(session, payload).before_write(_text(given, "file_path"))
        return self._agent(session, session_id, payload) if tool in ("Agent", "Task") else {}

    def _after_tool(self, session: Session, session_id: str, payload: Json) -> Json:
        tool, response = _text(payload, "tool_name"), payload.get("tool_response")
        if tool == "Bash" and isinstance(response, dict):
            return _shell(session, payload).after_bash(
                _text(payload.get("tool_input"), "command"), response
            )
        if tool == "Read" and isinstance(response, dict) and isinstance(response.get("file"), dict):
            _shell(session, payload).after_read(response["file"])
            return {}
        reply = _text(response[0], "text") if isinstance(response, list) and response else response
        if tool.endswith("__code_symbol"):
            _shell(session, payload).after_symbol(str(reply))
        return self._receive(str(reply), session_id, payload)

    def _agent(self, session: Session, session_id: str, payload: Json) -> Json:
        task = blocks.without_recall(_text(payload.get("tool_input"), "prompt", as_is=True))
        if not task or not session.config.get("recall.subagents"):
            return {}
        recall = session.recall(self._engine.request(task), pinned=True)
        self._deliver(session, session_id, "sub-agent", task, recall)
        if not recall.block:
            return {}
        # The client replaces the whole input with this, so every other key goes back as it came.
        updated = payload["tool_input"] | {"prompt": f"{task}\n\n{recall.block}"}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": updated}}

    def _receive(self, reply: str, session_id: str, payload: Json) -> Json:
        """One of our MCP tools has answered: tell the user of a save, and note what was read."""
        if not (receipt := self._activity.receipts.get(reply)):
            return {}
        context = self._context_of(session_id, _text(payload, "agent_id"))
        self._engine.state.mark_seen(context, receipt.delivered, "")
        return {"systemMessage": receipt.announcement} if receipt.announcement else {}

    def _status_line(self, session_id: str, caller: Caller) -> str:
        engine, turn = self._engine, self._activity.turns.get(session_id) or Turn()
        notes, saved, activity = None, None, ""
        try:
            engine.load_model()
            if caller.folder:
                session = Session(engine, self._activity, caller)
                if session.view.switched_off_by:
                    turn, activity = Turn(), "off"
                else:
                    notes = sum(session.note_counts().values())
                    totals = ledger.totals(engine.state, session.project.name)
                    saved = totals["net"] if totals["replaced"] else None
        except Unreadable:
            pass  # it is among the problems
        if engine.model.spec.name == "keywords":
            activity = activity or "keywords only"
        return statusline.render(
            turn.titles,
            notes,
            turn.hook_ms,
            [problem.summary for problem in engine.problems()] if activity != "off" else [],
            activity=activity
            or "indexing" * (engine.keeper.is_busy or self._activity.code_jobs.is_busy),
            saved=saved,
            columns=caller.columns,
            plain=caller.is_plain,
        )

    def _begin_context(self, session_id: str, source: str) -> None:
        """A resumed conversation keeps its history. Any other start has none, so it is owed all."""
        known = self._engine.state.session(session_id)
        if known is None or source != "resume":
            self._engine.state.put_session(session_id, known[0] + 1 if known else 0, True)

    def _context_of(self, session_id: str, agent_id: str = "") -> str:
        compactions, _ = self._engine.state.session(session_id) or (0, False)
        return f"{session_id}/{agent_id}/{compactions}"

    def _owed_wakeup(self, session: Session, session_id: str) -> str:
        state = self._engine.state
        compactions, owed = state.session(session_id) or (0, False)
        if not owed:
            return ""
        budget = session.config.number("wakeup.tokens")
        text, whole = session.wakeup(budget) if budget else ("", [])
        if session.caller.seconds_left > 0:
            state.put_session(session_id, compactions, False)
            state.mark_seen(self._context_of(session_id), whole, session.caller.request)
        return text

    def _report(self, session: Session, session_id: str, prompt: prompts.Prompt) -> str:
        """The answer to /cortex:status, :why or :wrong, which so need no tool and no permission."""
        self.flush()
        if prompt.ours == "status":
            return blocks.report(reports.status(session.status()))
        if prompt.ours == "why":
            recalls = self._engine.state.recalls(session.project.name, 3, session_id)
            return blocks.report(reports.why(recalls))
        if prompt.ours == "wrong":
            try:
                marked = feedback.wrong(
                    session,
                    prompt.request,
                    by_user=not session.caller.is_headless,
                    session_id=session_id,
                )
            except CortexError as error:
                return blocks.report(f"Nothing was marked: {error}")
            return blocks.report(reports.wrong(marked))
        return ""

    def _deliver(
        self, session: Session, session_id: str, event: str, request: str, recall: Recall
    ) -> bool:
        """Record a recall for the status line and `why`; say whether the hook is still waiting."""
        caller, in_time = session.caller, session.caller.seconds_left > 0
        if in_time:
            turn = self._activity.turns.get(session_id) or self._activity.turns.put(
                session_id, Turn()
            )
            turn.titles += [e.title for e in recall.given if e.title not in turn.titles]
        record = {"event": event, "ms": round(caller.elapsed_ms, 1), "delivered": in_time}
        record["client"] = caller.client_pid

        def write() -> None:
            subjects = self._activity.safe_subjects
            previous = subjects.get(session_id) if session_id and event == "prompt" else ""
            safe = query.parse_safely(request, previous or "")
            if event == "prompt":
                subjects.put(session_id, safe.subject)
            details = record | {"prompt": safe.text, "notes": recall.explanation()}
            self._engine.state.log_recall(
                caller.started, session.project.name, session_id, caller.request, details
            )

        if session_id != PROBE:
            self._defer(write)
        return in_time

    def _defer(self, work: Callable[..., None], *arguments: object) -> None:
        def check(done: Future[None]) -> None:
            if error := done.exception():
                log.error("bookkeeping failed: %r", error)

        self._later.submit(work, *arguments).add_done_callback(check)


def _shell(session: Session, payload: Json) -> Shell:
    reader = f"{_text(payload, 'session_id')}/{_text(payload, 'agent_id')}"
    return Shell(session, reader, _text(payload, "cwd"))


def _object(body: bytes) -> Json:
    try:
        payload = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    return payload if isinstance(payload, dict) else {}


def _text(fields: object, key: str, *, as_is: bool = False) -> str:
    value = fields.get(key) if isinstance(fields, dict) else None
    if not isinstance(value, str):
        return ""
    return value if as_is else value.encode(errors="replace").decode().replace("\0", "")


def _context(event: str, text: str) -> Json:
    return (
        {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}} if text else {}
    )
