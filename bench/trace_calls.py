"""A pytest plugin: records the calls that run between the functions of one package."""

import inspect
import json
import os
import sys
import threading

import pytest

_ROOT = os.environ["TRACED_FOLDER"] + "/"
_calls = set()


def _place(code):
    name = code.co_qualname.replace(".<locals>", "")
    return f"{code.co_filename.removeprefix(_ROOT)}::{name}"


def _record(frame, event, argument):
    caller = frame.f_back if event == "call" else frame
    if event in ("call", "c_call") and caller and caller.f_code.co_filename.startswith(_ROOT):
        code = frame.f_code
        is_ours = event == "call" and code.co_filename.startswith(_ROOT)
        resumable = code.co_flags & (
            inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
        )
        name = code.co_name if event == "call" else argument.__name__
        _calls.add(
            (caller.f_code, caller.f_lineno, name, code if is_ours and not resumable else None)
        )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol():
    threading.setprofile(_record)
    sys.setprofile(_record)
    try:
        return (yield)
    finally:
        sys.setprofile(None)


def pytest_sessionfinish():
    rows = [
        (_place(caller), line, name, callee and _place(callee))
        for caller, line, name, callee in _calls
    ]
    with open(os.environ["TRACE_FILE"], "w") as file:
        json.dump(rows, file)
