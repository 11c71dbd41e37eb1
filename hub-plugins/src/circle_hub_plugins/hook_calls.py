"""Calling hooks through pluggy, and combining what several implementations answer."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pluggy

import circle_hub_contracts
from circle_hub_contracts import Checked, Needs

from . import hookspecs


class WrongShapeError(TypeError):
    """A hook returned something that its hookspec does not allow."""


class Hooks:
    """The hook implementations of some modules or objects, which are called in the order given."""

    def __init__(self, *plugins: object) -> None:
        manager = pluggy.PluginManager(hookspecs.PROJECT)
        manager.add_hookspecs(hookspecs)
        for plugin in reversed(plugins):  # pluggy calls the last one first.
            manager.register(plugin)
        manager.check_pending()
        self._callers: dict[str, pluggy.HookCaller] = vars(manager.hook)
        self.arguments = {
            name: _named_arguments(caller)
            for name, caller in self._callers.items()
            if caller.spec and caller.get_hookimpls()
        }
        """Each hook that is implemented, with the arguments that its implementations name."""

    def call(self, hook: str, /, **offered: object) -> Any:
        """One result for all the implementations; None if none of them answers."""
        if hook not in self.arguments:
            return None
        caller = self._callers[hook]
        assert caller.spec is not None
        answered = caller(**{name: offered.get(name) for name in caller.spec.argnames})
        return answered if caller.spec.opts["firstresult"] else _combined(hook, answered)


def _named_arguments(caller: pluggy.HookCaller) -> tuple[str, ...]:
    """The arguments that the implementations take.

    Some versions of pluggy don't pass an argument that has a default, so those are made required.
    """
    assert caller.spec is not None
    known, named = caller.spec.argnames, []
    implementation: Any
    for implementation in caller.get_hookimpls():
        if optional := [name for name in implementation.kwargnames if name in known]:
            names = implementation.argnames = (*implementation.argnames, *optional)
            implementation.kwargnames = ()
            implementation.function = partial(_by_name, implementation.function, names)
        named += implementation.argnames
    return tuple(dict.fromkeys(named))


def _by_name(function: Callable[..., object], names: Sequence[str], *values: object) -> object:
    return function(**dict(zip(names, values, strict=True)))


def _combined(hook: str, results: list[Any]) -> object:
    if hook == "hub_apply_rules":
        return tuple(fact for facts in results for fact in facts)
    if len(results) < 2:
        return next(iter(results), None)
    if needs := [each for each in results if isinstance(each, Needs)]:
        return Needs(queries=_one_value(hook, [each.queries for each in needs]))
    for shape in (Checked, circle_hub_contracts.Examples):
        if all(isinstance(each, shape) for each in results):
            columns = {
                name: [getattr(each, name) for each in results] for name in shape.model_fields
            }
            return shape(**{name: _merged(hook, values) for name, values in columns.items()})
    return _one_value(hook, results)


def _merged(hook: str, values: list[Any]) -> Any:
    if isinstance(values[0], tuple):
        return tuple(each for value in values for each in value)
    return _one_value(hook, values)


def _one_value(hook: str, values: list[Any]) -> Any:
    """The value on which all implementations agree. Dictionaries must agree only on shared keys."""
    given = [each for each in values if each is not None]
    if given and all(isinstance(each, dict) for each in given):
        keys = dict.fromkeys(key for each in given for key in each)
        return {key: _one_value(hook, [each.get(key) for each in given]) for key in keys}
    if any(each != given[0] for each in given):
        raise WrongShapeError(f"two implementations of {hook} give answers that conflict")
    return next(iter(given), None)
