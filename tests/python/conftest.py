import pytest

from fixer_bot.repo.repository import open_repository


@pytest.fixture
def tree_of(project):
    with open_repository(project.root) as repo:
        yield lambda files: project.write(files) and repo.working_bytes()
