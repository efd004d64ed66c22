"""What an example's steps call to get a Django site: settings, apps for the issue's models, and a database.

    start("shop.settings", {}, [])        the project's settings, with databases that exist only in memory
    enter_app("library.models", globals())
    class Book(models.Model): ...         the issue's own step, which now belongs to the app `library`
    create_tables()

Django is the project's, so it is imported only when one of these is called. Each can be called again.
"""

from __future__ import annotations

import importlib
import os
import sys
import tempfile
from contextlib import suppress
from types import ModuleType
from typing import Any

_CONTRIB = ("contenttypes", "auth", "sessions", "messages", "admin")
_DEFAULTS = {
    "SECRET_KEY": "example",
    "USE_TZ": True,
    "STATIC_URL": "/static/",
    "TEMPLATES": [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
}
_issue_apps: dict[str, str] = {}  # the name of each one's package, by label


def _django(module: str) -> Any:
    return importlib.import_module(f"django.{module}")


def start(settings_module: str, from_issue: dict[str, Any], apps: list[str]) -> None:
    """With no `settings_module`, a site of Django's usual apps and `apps`."""
    settings = _django("conf").settings
    if settings.configured:
        _reset()
        return
    if settings_module:
        os.environ["DJANGO_SETTINGS_MODULE"] = settings_module
        own = vars(importlib.import_module(settings_module))
        values = {name: value for name, value in own.items() if name.isupper()}
    else:
        values = dict(_DEFAULTS, INSTALLED_APPS=[*(f"django.contrib.{name}" for name in _CONTRIB), *apps])
    values.update(from_issue)
    values.update(_throwaway(values))
    settings.configure(**values)
    importlib.import_module("django").setup()


def _throwaway(values: dict[str, Any]) -> dict[str, Any]:
    """The settings that keep an example away from any real database, cache, mailbox or upload."""
    aliases = {"default", *values.get("DATABASES", ())}
    caches = {"default", *values.get("CACHES", ())}
    return {
        "DATABASES": {name: {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"} for name in aliases},
        "CACHES": {name: {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"} for name in caches},
        "EMAIL_BACKEND": "django.core.mail.backends.locmem.EmailBackend",
        "MEDIA_ROOT": tempfile.mkdtemp(),
        "ALLOWED_HOSTS": ["*"],
    }


def _reset() -> None:
    for connection in _django("db").connections.all():
        if connection.connection is not None:
            connection.connection.close()
            connection.connection = None
    registry = _django("apps").apps
    for label, package in _issue_apps.items():
        registry.all_models[label].clear()
        del registry.app_configs[label]
        for name in [name for name in sys.modules if f"{name}.".startswith(f"{package}.")]:
            del sys.modules[name]
    _issue_apps.clear()
    registry.clear_cache()


def enter_app(module: str, namespace: dict[str, Any]) -> None:
    """Make the steps that follow be `module`, the models of an installed app."""
    name = module.rpartition(".")[0]
    label = name.rpartition(".")[2]
    namespace["__name__"] = module
    if label in _issue_apps:
        return
    package = _package(name)
    sys.modules[module] = vars(package)["models"] = sys.modules["__main__"]
    registry = _django("apps").apps
    config = _django("apps").AppConfig(name, package)
    config.apps, config.models, config.models_module = (
        registry,
        registry.all_models[label],
        sys.modules[module],
    )
    registry.app_configs[label] = config
    registry.clear_cache()
    _issue_apps[label] = name


def _package(name: str) -> ModuleType:
    """An empty one, with a folder for its migrations."""
    if name not in sys.modules:
        package = sys.modules[name] = ModuleType(name)
        package.__path__ = [tempfile.mkdtemp()]
        parent, _, child = name.rpartition(".")
        if parent:
            setattr(_package(parent), child, package)
    return sys.modules[name]


def create_tables() -> None:
    """For each model that has none yet. One that SQLite can't hold fails only if the example uses it."""
    for connection in _django("db").connections.all():
        existing = set(connection.introspection.table_names())
        for model in _django("apps").apps.get_models():
            options = model._meta
            if options.db_table not in existing and not options.proxy:
                with suppress(Exception), connection.schema_editor() as editor:
                    editor.create_model(model)
        if not existing:
            with suppress(Exception):  # content types, permissions and the default site
                _django("core.management.sql").emit_post_migrate_signal(0, False, connection.alias)


def check() -> None:
    """Run the system checks of the issue's apps. What they report is no crash, and is left out."""
    registry = _django("apps").apps
    _django("core.checks").run_checks([registry.get_app_config(label) for label in _issue_apps], ["models"])


def migrate() -> None:
    """Write and apply the migrations of the issue's apps."""
    labels = _django("apps").apps.app_configs
    _django("conf").settings.MIGRATION_MODULES = {label: None for label in labels if label not in _issue_apps}
    call_command = _django("core.management").call_command
    call_command("makemigrations", *_issue_apps, verbosity=0, interactive=False)
    importlib.invalidate_caches()
    call_command("migrate", verbosity=0, interactive=False)


def test_case() -> Any:
    """The `self` of a test that was pasted without its class."""
    case = _django("test").TestCase()
    case.client = case.client_class()
    return case
