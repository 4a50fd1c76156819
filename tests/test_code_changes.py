"""What a change to the code reaches, and what it breaks."""

import pytest

from coding import commit, write
from world import put


def test_chain_and_impact_lead_to_the_tests(plain):
    write(
        plain,
        low="def base():\n    return 1\n\ndef spare():\n    return 2\n",
        high="""\
        import low
        def middle():
            return low.base()
        def top():
            return middle() + low.spare()
        class A:
            def go(self): top()
        class B:
            def go(self): ...
        """,
        tests__test_high="""\
        from high import top
        def test_top():
            top()
        def test_any(x):
            x.go()
        def test_other(): ...
        """,
    )
    way = plain.cortex("code", "chain", "test_top", "base", "--json")
    assert [edge["callee"] for edge in way] == ["high.py::top", "high.py::middle", "low.py::base"]
    assert "No calls lead" in plain.ask("chain", name="base", to="top").lines
    tests = [
        {"id": "tests/test_high.py::test_top", "certain": True},
        {"id": "tests/test_high.py::test_any", "certain": False},
    ]
    assert plain.ask("impact", name="base").data["tests"] == tests
    assert [a["id"] for a in plain.ask("impact", name="base", depth=1).data["affected"]] == [
        "high.py::middle"
    ]

    commit(plain)
    assert "No symbol differs" in plain.cortex("code", "impact")
    write(plain, low="def base():\n    return 3\n\ndef spare():\n    return 2\n")
    impact = plain.cortex("code", "impact", "--json")
    assert (impact["changed"], impact["tests"]) == (["low.py::base"], tests)
    write(plain, low="def base():\n    return 1\n")
    impact = plain.cortex("code", "impact", "--json")
    assert (impact["calls_removed"], impact["tests"]) == (["high.py::top"], tests)
    assert "no commit called" in plain.fails("code", "impact", "--since", "--output=x")


@pytest.mark.parametrize(
    ("ending", "before", "after", "what"),
    [
        ("py", "def f(a): ...", "def f(a, b=1, *c, d=2): ...", None),
        ("py", "def f(a): ...", "def f(a: int) -> int: ...", None),
        ("py", "def _f(a): ...", "", None),
        ("py", "def f(a): ...", "from os import getcwd as f", None),
        ("py", "class A:\n def f(self): ...", "class B:\n def f(self): ...\nclass A(B): ...", None),
        ("py", "def f(a, /): ...", "def f(b, /): ...", None),
        ("py", "class A:\n def f(self): ...", "", "removed"),
        ("py", "def f(a): ...", "def f(a, b): ...", "new required `b`"),
        ("py", "def f(a, b=(1, 2)): ...", "def f(a): ...", "`b` removed"),
        ("py", "def f(a): ...", "def f(b): ...", "`a` renamed to `b`"),
        ("py", "def f(a, b): ...", "def f(b, a): ...", "`a` moved; `b` moved"),
        ("py", "def f(a=1): ...", "def f(a): ...", "`a` is required now"),
        ("py", "def f(a): ...", "def f(*, a): ...", "`a` must be given by name"),
        ("py", "def f(**k): ...", "async def f(): ...", "no longer takes **k; is async now"),
        (
            "ts",
            "export function f(a: string) {}",
            "export function f(b: string, c?: number) {}",
            None,
        ),
        (
            "ts",
            "export function f(a: string) {}",
            "export function f(a: number) {}",
            "`a` is number, not string",
        ),
        ("ts", "export const f = (a) => a", "export const f = (a, b) => a", "new required `b`"),
        ("js", "export function f() {}", "function f() {}", "no longer exported"),
        ("js", "export {}; function f() {}", "export {};", None),
        (
            "go",
            "package p\nfunc (s *S) F(a, b int) {}",
            "package p\nfunc (t *S) F(x int, y int) {}",
            None,
        ),
        (
            "go",
            "package p\nfunc F() int {}",
            "package p\nfunc F() (int, error) {}",
            "returns (int, error), not int",
        ),
        ("rs", "pub fn f(a: &str) {}", "fn f(a: &str) {}", "no longer public"),
        (
            "java",
            "class A { public void f(int a) {} }",
            "class A { public void f(int b) {} public void f() {} }",
            None,
        ),
        (
            "java",
            "class A { public void f(int a) {} }",
            "class A { public void f(Map<K, V> a) {} }",
            "`a` is Map<K, V>, not int",
        ),
    ],
)
def test_breaking_changes(plain, ending, before, after, what):
    file = put(plain.project / f"api.{ending}", before + "\n")
    commit(plain)
    put(file, after + "\n")
    assert [one["what"] for one in plain.ask("breaking").data] == ([what] if what else [])


def test_a_changed_constant_reaches_those_that_read_it(plain):
    write(plain, limits="CONE = 6\n", a="from limits import CONE\ndef fire():\n    return CONE\n")
    write(
        plain,
        b="import limits\ndef cool():\n    return limits.CONE\ndef own(CONE):\n    return CONE",
    )
    commit(plain)
    write(plain, limits="CONE = 10\n")
    assert [one["id"] for one in plain.ask("impact").data["affected"]] == [
        "a.py::fire",
        "b.py::cool",
    ]


def test_a_name_that_is_no_longer_passed_on_is_a_break(plain):
    write(plain, pkg__m="def a(): ...\ndef b(): ...")
    init = put(plain.project / "pkg/__init__.py", "from .m import a, b\nfrom os import sep\n")
    module = put(plain.project / "x.js", "function h() {}\nfunction k() {}\nexport { h, k };\n")
    commit(plain)
    put(init, "from .m import b\n")
    put(module, "function h() {}\nexport function k() {}\n")
    assert [one["id"] for one in plain.ask("breaking").data] == ["pkg/__init__.py::a", "x.js::h"]


def test_a_wide_impact_is_whole(plain):
    for n in range(1, 300):
        use = f"f{n - 1}()" if n != 250 else f"sorted([], key=f{n - 1})"
        write(plain, **{f"m{n}": f"from m{n - 1} import f{n - 1}\ndef f{n}(): {use}"})
    write(plain, m0="def f0(): ...")
    found = [(one["id"], one["certain"]) for one in plain.ask("impact", name="f0").data["affected"]]
    assert found == [(f"m{n}.py::f{n}", n < 250) for n in range(1, 300)]
