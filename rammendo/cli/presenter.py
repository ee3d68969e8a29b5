"""Prints a comparison, and writes it to the file that was asked for."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import orjson

from rammendo.compare.agents import AgentRanking, agents_outline
from rammendo.compare.comparison import Comparison, as_json
from rammendo.compare.fixer_outline import ranking_outline
from rammendo.compare.pages import Move
from rammendo.compare.ranking import rank
from rammendo.compare.site_outline import gate_words, outline_of
from rammendo.compare.stability import Stability
from rammendo.compare.stability_outline import stability_outline
from rammendo.render.console import console, plain
from rammendo.render.fitting import as_comment
from rammendo.render.markdown import as_markdown
from rammendo.render.outline import Outline
from rammendo.render.terminal import as_text, print_outline, styled
from rammendo.report.output import FORMATS, check_output, format_for, write
from rammendo.store.run import StoredRun
from rammendo.util.errors import UsageError

# Takes the most rows that a list may have.
Outliner = Callable[[int | None], Outline]


@dataclass(frozen=True)
class Presenter:
    printed: str = "text"
    file: tuple[Path, str] | None = None
    everything: bool = False

    @classmethod
    def make(
        cls, form: str | None, output: Path | None, json: bool, everything: bool, inputs: Sequence[str | Path] = ()
    ) -> "Presenter":
        chosen = format_for(form, output)
        if output:
            check_output(output, inputs)
            return cls("json" if json else "text", (output, chosen), everything)
        if json and form not in (None, "json"):
            raise UsageError(f"--json and --format {form} cannot both be printed. Add --output FILE.")
        return cls("json" if json else chosen, None, everything)

    def comparison(self, compared: Comparison, also: Sequence[Path] = ()) -> None:
        """`also` are further files to write. Markdown there fits in a comment, and HTML leaves nothing out."""
        outline, data = partial(outline_of, compared), partial(as_json, compared)
        for path in also:
            form = format_for(None, path)
            write(path, Presenter(everything=form == "html")._encoded(form, outline, data))
        self._present(outline, data)
        if also:
            console(stderr=True).print(plain(f"\nWrote {' and '.join(map(str, also))}", "dim"), soft_wrap=True)
        # The last line of a log says why the job failed.
        if words := gate_words(compared):
            console(stderr=True).print(plain("\n").append_text(styled(words.spans)), soft_wrap=True)

    def ranking(self, runs: Sequence[StoredRun], moves: Sequence[Move] = ()) -> None:
        ranked = rank(runs, moves)
        self._present(lambda _: ranking_outline(ranked), lambda: ranked.model_dump(mode="json"))

    def agents(self, ranked: AgentRanking) -> None:
        self._present(lambda _: agents_outline(ranked), lambda: ranked.model_dump(mode="json"))

    @property
    def shows_pictures(self) -> bool:
        return self.printed == "html" or bool(self.file and self.file[1] == "html")

    def sweep(self, result: Stability) -> None:
        self._present(lambda limit: stability_outline(result, limit), lambda: result.model_dump(mode="json"))

    def _present(self, outline: Outliner, data: Callable[[], object]) -> None:
        if self.file:
            write(self.file[0], self._encoded(self.file[1], outline, data))
        if self.printed == "text":
            print_outline(outline(self._limit("text")), console())
        else:
            sys.stdout.buffer.writelines(self._encoded(self.printed, outline, data))
            sys.stdout.flush()
        if self.file:
            console(stderr=True).print(plain(f"\nWrote {self.file[0]}", "dim"), soft_wrap=True)

    def _limit(self, form: str) -> int | None:
        return None if self.everything else FORMATS[form]

    def _encoded(self, form: str, outline: Outliner, data: Callable[[], object]) -> Iterable[bytes]:
        if form == "json":
            return [orjson.dumps(data(), option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)]
        drawn = outline(self._limit(form))
        if form == "html":
            from rammendo.render.html import as_html  # slow to load

            return as_html(drawn)
        if form == "markdown":
            return [(as_markdown(drawn) if self.everything else as_comment(drawn)).encode()]
        return [as_text(drawn).encode()]
