"""Refuse a second, different value of an option that takes one. Typer would keep the last in silence."""

from copy import copy
from typing import Any

from typer.core import TyperCommand, TyperOption

from kg.errors import UsageError
from kg.query.arguments import only_value


class RepeatCheckingCommand(TyperCommand):
    """The class of every command."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:  # That is, unless a shell asks for completions.
            self._refuse_repeats(ctx, args)
        return super().parse_args(ctx, args)

    def _refuse_repeats(self, ctx: Any, args: list[str]) -> None:
        """Parse the arguments with a copy of the command in which every option keeps all its values."""
        collecting = copy(self)
        collecting.params = list(map(copy, self.params))
        single = [each for each in collecting.params if isinstance(each, TyperOption) and not each.multiple]
        for option in single:
            option.multiple = True
        given, _, _ = collecting.make_parser(ctx).parse_args(list(args))
        for option in single:
            values = given.get(option.name or "")
            if not values:
                continue
            if option.secondary_opts and len(set(values)) > 1:
                raise UsageError(f"Give {option.opts[0]} or {option.secondary_opts[0]}, but not both.")
            only_value(option.opts[0], values)
