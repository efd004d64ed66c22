"""What a library's manual leaves out, and so has promised to nobody."""

from fixer_bot.python.modules import module_name
from fixer_bot.repo.tree import Tree
from fixer_bot.reviewers.signatures.breaks import Located

_FOLDERS = ("docs/", "doc/")
_PAGES = (".md", ".rst")
_FEWEST_PAGES = 5  # fewer are notes, which don't set out to list what is offered
# These put every module in the manual without naming it.
_GENERATORS = ("apidoc", "autoapi", "autosummary", "gen-files")


def is_undocumented(located: Located, base: Tree) -> bool:
    """Whether the project has a manual, and neither that nor a package or `__all__` names the thing."""
    pages = [path for path in base if path.startswith(_FOLDERS) and path.endswith(_PAGES)]
    module = module_name(located.module.path, base)
    if len(pages) < _FEWEST_PAGES or not module or "." not in module or located.module.listed is not None:
        return False
    top_name = located.subject.removeprefix(module).partition(".")[0]
    in_a_page = base.grep([top_name, module, *_GENERATORS], *_FOLDERS, "README*", "mkdocs.y*ml")
    in_a_package = base.grep([top_name, f"{module.rpartition('.')[2]} import *"], "*__init__.py")
    return not (in_a_page or in_a_package)
