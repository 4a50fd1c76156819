"""Which working trees may be asked about, and with which of their files left out."""

from dataclasses import dataclass
from pathlib import Path

from cortex_engine import config
from cortex_engine.code import store
from cortex_engine.code.tree import Tree, worktree_of
from cortex_engine.errors import NotFound, Refused
from cortex_engine.projects import locate
from cortex_hooks import permissions


@dataclass(frozen=True)
class Place:
    """Where a question comes from."""

    home: Path
    claude_home: Path
    folder: Path

    def rules(self, root: Path, *more: Path) -> permissions.Rules:
        between = [f for f in (self.folder, *self.folder.parents) if f.is_relative_to(root)]
        return permissions.rules(
            self.claude_home, [self.folder, *between, root, locate(root)[0], *more]
        )

    def tree_at(self, root: Path) -> Tree:
        return Tree(root, self.rules(root).denies)

    def root(self) -> Path | None:
        """The folder's working tree; for a home or outside git, only one indexed on request."""
        folder, top = self.folder.resolve(), worktree_of(self.folder)
        if top and not Path.home().resolve().is_relative_to(top):
            return top
        around = (folder, *folder.parents)
        return next((one for one in around if store.path_for(self.home, one).exists()), None)

    def tree(self, repo: str = "") -> Tree:
        if repo:
            added = config.load(self.home).repos
            if repo.lower() not in added:
                known = ", ".join(added) or "none"
                raise NotFound(
                    f"no added repository is called {repo!r} (added: {known});"
                    " the user adds one with `cortex code repos add`"
                )
            if not (path := added[repo.lower()]).is_dir():
                raise NotFound(f"the folder of {repo} is gone: {path}")
            return self.tree_at(path)
        if not (root := self.root()):
            raise Refused(
                f"{self.folder} is a home folder or outside git, so it is not indexed unasked;"
                " the user can run `cortex code index` there"
            )
        return self.tree_at(root)
