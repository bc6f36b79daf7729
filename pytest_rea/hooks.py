"""The plugin manager. A built-in is registered when its package first calls `hooks`, to keep start-up short."""

import os
import threading
from functools import cache
from importlib import import_module
from typing import Any

import pluggy

from pytest_rea import hookspecs

hookimpl = pluggy.HookimplMarker("pytest_rea")
# Neither `cache` nor pluggy keeps two threads from creating the manager or registering a plugin twice.
REGISTRATION_LOCK = threading.RLock()


def plugin_manager() -> pluggy.PluginManager:
    with REGISTRATION_LOCK:
        return create_plugin_manager()


@cache
def create_plugin_manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("pytest_rea")
    manager.add_hookspecs(hookspecs)
    # A bundle's server sets this, so that it reads files alike in its image and beside an author's plugins.
    if not os.environ.get("REA_DISABLE_PLUGINS"):
        manager.load_setuptools_entrypoints("pytest_rea")
    return manager


@cache
def hooks(*built_in_modules: str) -> Any:
    """The hook caller, with the named modules registered as plugins."""
    manager = plugin_manager()
    for name in built_in_modules:
        module = import_module(name)
        with REGISTRATION_LOCK:
            if not manager.has_plugin(name):
                manager.register(module, name)
    return manager.hook
