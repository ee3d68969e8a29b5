"""Gives a command a flag for each field of Options, and groups them in its help."""

import functools
import inspect
import os
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from rammendo.cli import completion, exits
from rammendo.plan.options import Options, spelled
from rammendo.util.errors import UsageError

PYTHON_TYPE = re.compile(r" <.*>$")
# Repeating one of these is refused: the user wants both states scanned, and only the last would count.
ONE_VIEW = ("viewport", "device", "color_scheme", "locale")
Command = Callable[..., None]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
RUN_HELP = "A run's folder, its name in runs/, or `latest`."
RunName = Annotated[
    str, typer.Argument(metavar="RUN", help=RUN_HELP, show_default=False, autocompletion=completion.runs)
]


def _only(name: str, values: list[str]) -> str:
    if len(set(values)) > 1:
        raise UsageError(f"{spelled(name)} takes one value. To scan several states in one run, use --variant.")
    return values[0]


def with_options(leave_out: Iterable[str] = (), shown: Iterable[str] | None = None) -> Callable[[Command], Command]:
    """The command takes them as one `options` argument. Those that are not `shown` work, but are not in its help."""
    taken = [option for option in fields(Options) if option.name not in leave_out]

    def parameter(option: Any) -> inspect.Parameter:
        about = option.metadata
        declared = typer.Option(
            spelled(option.name),
            help=about["help"],
            metavar=about["metavar"] or None,
            rich_help_panel=about["group"],
            show_default=False,
            hidden=shown is not None and option.name not in shown,
            autocompletion=completion.OPTION_VALUES.get(option.name),
        )
        repeats = option.default == () or option.name in ONE_VIEW
        kind, default = (list[str] | None, None) if repeats else (option.type, option.default)
        return inspect.Parameter(
            option.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, declared]
        )

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            given = {option.name: arguments.pop(option.name) for option in taken}
            given |= {name: _only(name, given[name]) for name in ONE_VIEW if given.get(name)}
            command(options=Options(**{name: value for name, value in given.items() if value is not None}), **arguments)

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "options"]
        parameters = [*(p.replace(kind=p.KEYWORD_ONLY) for p in own), *map(parameter, taken)]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        return run

    return decorate


class GroupedCommand(TyperCommand):
    def invoke(self, ctx: Any) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:  # typer would exit 1, which says that a gate failed
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(exits.PIPE_CLOSED) from None

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        """A metavar already has its brackets and dots, and Typer would add its own."""
        names = [(p.metavar or "", p.required) for p in self.params if p.param_type_name == "argument"]
        return ["[OPTIONS]", *(name if required or "[" in name else f"[{name}]" for name, required in names)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Typer groups options only when it draws help with rich, which takes longer to import than help may take."""
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if row := parameter.get_help_record(ctx):
                fallback = "Arguments" if parameter.param_type_name == "argument" else "Options"
                title = getattr(parameter, "rich_help_panel", None) or fallback
                sections.setdefault(title, []).append((PYTHON_TYPE.sub("", row[0]), row[1]))
        for title, rows in sections.items():
            with formatter.section(title):
                formatter.write_dl(rows)
