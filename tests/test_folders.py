import os

import pytest

from fixer_bot.folders import temporary_folder


def test_a_temporary_folder_goes_with_its_files(tmp_path):
    with temporary_folder(tmp_path) as folder:
        (folder / "file").touch()
    assert list(tmp_path.iterdir()) == []


def test_a_folder_that_cannot_be_removed_does_not_hide_the_error(tmp_path, monkeypatch):
    def refuse(*args, **options):
        raise PermissionError("read-only")

    with pytest.raises(OSError, match="the first error"), temporary_folder(tmp_path):
        monkeypatch.setattr(os, "rmdir", refuse)  # modes don't bind root
        raise OSError("the first error")
