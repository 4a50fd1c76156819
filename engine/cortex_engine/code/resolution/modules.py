"""Which file an import means. Each style of import is one method, named in the language table."""

import functools
import posixpath
import re
import sys
from collections import defaultdict
from typing import NamedTuple

from cortex_engine.code.codebase import Codebase, Unit

_NODE_ENDINGS = ("ts", "tsx", "d.ts", "js", "jsx", "mjs", "cjs", "mts", "cts")
_CRATE_ROOTS = ("lib.rs", "main.rs")


class Module(NamedTuple):
    units: tuple[Unit, ...]
    # The folder or package in which its submodules are, for the styles that have them.
    place: str | None = None


class Modules:
    def __init__(self, code: Codebase) -> None:
        self._code, self._units = code, code.units
        self._found: dict[tuple[str, str, str], Module | None] = {}

    def find(self, unit: Unit, name: str) -> Module | None:
        """None for a module from outside the repository."""
        style = unit.language.imports
        key = (style, unit.path if style == "rust" else unit.folder, name)
        if key not in self._found:
            self._found[key] = getattr(self, f"_{style}")(unit, name)
        return self._found[key]

    def inside(self, unit: Unit, module: Module, name: str) -> Module | None:
        if module.place is None:
            return None
        if unit.language.imports == "package":
            return self._package(unit, f"{module.place}.{name}".lstrip("."))
        path = posixpath.join(module.place, name)
        return self._python_at(path) if unit.language.imports == "python" else self._rust_at(path)

    def neighbours(self, unit: Unit) -> Module | None:
        """The files whose top-level names this one sees without an import."""
        if unit.language.imports == "go":
            return Module(tuple(self._by_folder[unit.folder, "go"]))
        return (
            self._package(unit, unit.file.package) if unit.language.imports == "package" else None
        )

    def _python(self, unit: Unit, name: str) -> Module | None:
        path = name.lstrip(".").replace(".", "/")
        if dots := len(name) - len(name.lstrip(".")):
            return self._python_at(_join(unit.folder, "../" * (dots - 1), path))
        top = path.partition("/")[0]
        # A folder that is itself a package is no place that Python imports from.
        roots = [
            r for r in self._python_roots.get(top, ()) if _join(r, "__init__.py") not in self._units
        ]
        if top in sys.stdlib_module_names:
            roots = [root for root in roots if root == unit.folder]
        roots.sort(key=lambda root: (-len(posixpath.commonprefix([root, unit.folder])), len(root)))
        paths = [_join(root, path) for root in roots]
        if top == self._code.tree.root.name and "__init__.py" in self._units:
            paths.append(path.partition("/")[2])
        found = list(filter(None, map(self._python_at, paths)))
        return next((module for module in found if module.units), found[0] if found else None)

    def _python_at(self, path: str) -> Module | None:
        for file in (_join(path, "__init__.py"), f"{path}.py", f"{path}.pyi"):
            if file in self._units:
                return Module((self._units[file],), path)
        return Module((), path) if path in self._folders else None

    def _node(self, unit: Unit, name: str) -> Module | None:
        if name.startswith("."):
            bases = [_join(unit.folder, name)]
        else:  # an alias of the bundler's, from a folder above the importer or its src/
            rest = (
                re.sub(r"^[@~#$]\w*/", "", name)
                if re.match(r"[@~#]/|\$", name)
                else name.lstrip("@")
            )
            above = _ancestors(unit.folder) if rest != name.lstrip("@") or "/" in rest else []
            bases = [_join(folder, src, rest) for folder in above for src in ("src", "")]
        for base in bases:
            stems = (re.sub(r"\.[mc]?jsx?$", "", base), _join(base, "index"))
            for file in (base, *(f"{stem}.{ending}" for stem in stems for ending in _NODE_ENDINGS)):
                if file in self._units:
                    return Module((self._units[file],))
        return None

    def _go(self, _: Unit, name: str) -> Module | None:
        folders = [
            _join(folder, name[len(module) :].lstrip("/"))
            for module, folder in self._go_modules
            if f"{name}/".startswith(f"{module}/")
        ]
        if not self._go_modules and "/" in name:
            folders = [name.split("/", n)[n] for n in range(1, name.count("/") + 1)]
        units = next(filter(None, (self._by_folder.get((f, "go")) for f in folders)), [])
        return Module(tuple(u for u in units if not u.path.endswith("_test.go"))) if units else None

    def _rust(self, unit: Unit, name: str) -> Module | None:
        """Only the first step of a path: the rest may be types, or `use`d from elsewhere."""
        stem = unit.path.removesuffix(".rs")
        is_root = unit.path.endswith(("/mod.rs", *_CRATE_ROOTS)) or unit.folder.endswith(
            ("tests", "examples", "bin")
        )
        own = Module((unit,), unit.folder if is_root else stem)
        if name == "self":
            return own
        if name == "super":
            return self._rust_at((own.place or "").rpartition("/")[0])
        if name == "crate":
            roots = (_join(f, root) for f in _ancestors(unit.folder) for root in _CRATE_ROOTS)
            root = (
                unit.path
                if unit.path.endswith(_CRATE_ROOTS)
                else next((r for r in roots if r in self._units), unit.path)
            )
            return Module((self._units[root],), self._units[root].folder)
        return self.inside(unit, own, name) or self._crates.get(name)

    def _rust_at(self, path: str) -> Module | None:
        files = (f"{path}.rs", *(_join(path, name) for name in ("mod.rs", *_CRATE_ROOTS)))
        return next((Module((self._units[f],), path) for f in files if f in self._units), None)

    def _package(self, unit: Unit, name: str) -> Module | None:
        units = self._packages.get((unit.family, name))
        return None if units is None else Module(tuple(units), name)

    def _path(self, unit: Unit, name: str) -> Module | None:
        name = re.sub(r"^package:\w+/", "lib/", name)
        name += ".rb" if unit.family == "ruby" and not name.endswith(".rb") else ""
        if (beside := _join(unit.folder, name)) in self._units:
            return Module((self._units[beside],))
        found = [
            u for u in self._by_name[posixpath.basename(name)] if f"/{u.path}".endswith(f"/{name}")
        ]
        nearest = max(
            found, key=lambda u: len(posixpath.commonprefix([u.path, unit.path])), default=None
        )
        return Module((nearest,)) if nearest else None

    @functools.cached_property
    def _by_folder(self) -> dict[tuple[str, str], list[Unit]]:
        found = defaultdict(list)
        for unit in self._units.values():
            found[unit.folder, unit.family].append(unit)
        return found

    @functools.cached_property
    def _by_name(self) -> dict[str, list[Unit]]:
        found = defaultdict(list)
        for unit in self._units.values():
            found[posixpath.basename(unit.path)].append(unit)
        return found

    @functools.cached_property
    def _folders(self) -> set[str]:
        return {
            above
            for folder, family in self._by_folder
            if family == "python"
            for above in _ancestors(folder)
        }

    @functools.cached_property
    def _python_roots(self) -> dict[str, list[str]]:
        """For each name, the folders that hold a module or package of that name."""
        found = defaultdict(list)
        stems = (u.path.rpartition(".")[0] for u in self._units.values() if u.family == "python")
        for path in sorted({*self._folders, *stems}):
            folder, _, name = path.rpartition("/")
            found[name].append(folder)
        return found

    @functools.cached_property
    def _packages(self) -> dict[tuple[str, str], list[Unit]]:
        found: dict[tuple[str, str], list[Unit]] = {}
        for unit in self._units.values():
            if unit.language.imports == "package":
                found.setdefault((unit.family, unit.file.package), []).append(unit)
                for above in _ancestors(unit.file.package.replace(".", "/")):
                    found.setdefault((unit.family, above.replace("/", ".")), [])
        return found

    @functools.cached_property
    def _go_modules(self) -> list[tuple[str, str]]:
        """Each module's name and folder, the longest name first."""
        found = self._manifests("go", "go.mod", rb"(?m)^module\s+(\S+)")
        return sorted(found, key=lambda module: -len(module[0]))

    @functools.cached_property
    def _crates(self) -> dict[str, Module | None]:
        found = self._manifests("rust", "Cargo.toml", rb'(?m)^name\s*=\s*"([^"]+)"')
        return {
            name.replace("-", "_"): self._rust_at(_join(folder, "src")) for name, folder in found
        }

    def _manifests(self, family: str, file: str, naming: bytes) -> list[tuple[str, str]]:
        folders = {above for f, its in self._by_folder if its == family for above in _ancestors(f)}
        names = {
            f: re.search(naming, self._code.tree.read(_join(f, file)) or b"")
            for f in sorted(folders)
        }
        return [(name[1].decode(errors="replace"), f) for f, name in names.items() if name]


def _join(*parts: str) -> str:
    path = posixpath.normpath("/".join(filter(None, parts)))
    return "" if path == "." else path


def _ancestors(folder: str) -> list[str]:
    """The folder, then those above it, up to the root."""
    steps = folder.split("/") if folder else []
    return ["/".join(steps[:n]) for n in range(len(steps), -1, -1)]
