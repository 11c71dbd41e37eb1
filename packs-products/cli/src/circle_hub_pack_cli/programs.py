"""What is known of programs. Runs store these shapes, so fields may only be added."""

from typing import Literal

from circle_hub_contracts import Shape

Takes = Literal["nothing", "value", "joined", "perhaps"]
"""`joined` is an optional value after `=`; `perhaps` is where the help leaves it open."""


class Option(Shape):
    names: tuple[str, ...]
    takes: Takes = "nothing"
    shown: str = ""
    choices: tuple[str, ...] = ()
    bounds: tuple[int, int] | None = None

    @property
    def allowed(self) -> str:
        return "|".join(self.choices) or "..".join(map(str, self.bounds or ()))

    @property
    def described(self) -> str:
        """With the values that only its description gives."""
        is_shown = all(str(each) in self.shown for each in self.choices or self.bounds or ())
        return self.shown if is_shown else f"{self.shown} ({self.allowed})"


class Program(Shape):
    name: str
    """With its subcommand, if it is one: `git commit`."""
    usages: tuple[str, ...] = ()
    options: tuple[Option, ...] = ()
    mentioned: tuple[str, ...] = ()
    """Options that it may have, though its help does not define them."""
    subcommands: tuple[str, ...] = ()
    lists_all_options: bool = True
    lists_all_subcommands: bool = False
    needs_a_command: bool = False
    """Whether the usage requires a subcommand, even if the help lists none."""
    runs_another: bool = False
    """Words after its first operand may be another program's."""


class Definition(Shape):
    programs: tuple[Program, ...] = ()
    synopses: tuple[str, ...] = ()
    """The names of the commands that the catalog's own signatures decide."""
