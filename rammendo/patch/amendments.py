"""What is left of each reply once a person has decided. A decision is about an edit, wherever that is carried."""

from collections import defaultdict
from dataclasses import replace
from functools import cache

from rammendo.model.records import Finding, Reply, Verdict
from rammendo.model.reply import EditList, Replacement, read_reply
from rammendo.model.reply_edits import Instruction
from rammendo.model.reply_wording import reworded, wordings_of
from rammendo.patch.decisions import Decision, Decisions
from rammendo.patch.portions import Portion, Portions
from rammendo.patch.reply_parts import colours_of, is_style, key_of, parts_of, with_shades
from rammendo.patch.selection import Chosen, Selection
from rammendo.store.run import StoredRun
from rammendo.util.errors import UsageError
from rammendo.util.seeded import digest

# A reply's request, epoch and attempt.
ReplyKey = tuple[str, int, int]
Proposed = Replacement | EditList
# An edit, with how far it reaches: a site for an edit of a style sheet, and a page for any other.
EditKey = tuple[str, str]


def reply_key(verdict: Verdict) -> ReplyKey:
    return verdict.request_id, verdict.epoch, verdict.attempt


def edit_key(part: Instruction, finding: Finding) -> EditKey:
    return finding.site if is_style(part) else finding.url, key_of(part)


class Amendments:
    def __init__(self, run: StoredRun, selection: Selection, decisions: Decisions | None) -> None:
        self._said = {(one.finding_id, one.epoch): one for one in (decisions.decisions if decisions else ())}
        wanted = {reply_key(chosen.verdict) for chosen in (*selection.given, *selection.rejected)}
        self._texts = {reply.key(): reply.text for reply in run.read(Reply) if reply.key() in wanted}
        self._given = {chosen.verdict.key() for chosen in selection.given}
        self._served: dict[ReplyKey, list[tuple[Finding, Verdict]]] = defaultdict(list)
        self._read_served(run)
        self._divider, self._portions, self._read = Portions(run), cache(self._divide), cache(read_reply)
        # The replies that a person accepted as they stand now, for some finding.
        self.accepted: set[ReplyKey] = set()
        self._words: dict[ReplyKey, dict[int, str]] = defaultdict(dict)
        # By the edit or the reply, new colours by the ones that they replace.
        self._shades: dict[EditKey | ReplyKey, dict[str, str]] = defaultdict(dict)
        for chosen in selection.given:
            self._note_acceptance(chosen)
        self._rejected = {key for chosen in selection.rejected for key in self._own_edits(chosen)}

    def original(self, chosen: Chosen) -> Proposed:
        reply = self._read(self._texts[reply_key(chosen.verdict)], chosen.finding.html)
        assert isinstance(reply, Replacement | EditList)  # it passed a trial
        return reply

    def amended(self, chosen: Chosen) -> Proposed | None:
        """Equal to the original if no decision touches it. None if nothing is left of it for this finding."""
        key, finding, original = reply_key(chosen.verdict), chosen.finding, self.original(chosen)
        reply = reworded(original, self._words[key]) if self._words.get(key) else original
        if isinstance(original, Replacement) or isinstance(reply, Replacement):
            return with_shades(reply, self._shades[key]) if key in self._shades else reply
        parts, withheld = parts_of(original), self._withheld(key)
        kept: dict[int, Instruction] = {}
        for at, (part, worded) in enumerate(zip(parts, parts_of(reply), strict=True)):
            if at not in withheld and (edit := edit_key(part, finding)) not in self._rejected:
                kept[at] = _shaded(worded, self._shades.get(edit, {}))
        if self._portion_of(chosen).parts.isdisjoint(kept):
            return None
        return original if list(kept.values()) == parts else replace(original, edits=tuple(kept.values()))

    def is_refused(self, chosen: Chosen) -> bool:
        said = self._said.get(chosen.verdict.key())
        return said is not None and said.decision == "reject"

    def _read_served(self, run: StoredRun) -> None:
        verdicts = [verdict for verdict in run.read(Verdict) if reply_key(verdict) in self._texts]
        names = {verdict.finding_id for verdict in verdicts}
        findings = {finding.id: finding for finding in run.read(Finding) if finding.id in names}
        for verdict in verdicts:
            if verdict.finding_id in findings:
                self._served[reply_key(verdict)].append((findings[verdict.finding_id], verdict))

    def _divide(self, key: ReplyKey) -> list[Portion]:
        reply = self._read(self._texts[key], "")
        parts = parts_of(reply) if isinstance(reply, EditList) else []
        return self._divider.of(parts, [finding for finding, _ in self._served[key]])

    def _portion_of(self, chosen: Chosen) -> Portion:
        return next(one for one in self._portions(reply_key(chosen.verdict)) if chosen.finding.id in one.finding_ids)

    def _withheld(self, key: ReplyKey) -> set[int]:
        """The parts for findings whose fix was tried, and failed or still waits for a person."""
        tried = {verdict.finding_id for _, verdict in self._served[key] if not verdict.untried}
        return {
            at
            for portion in self._portions(key)
            if portion.finding_ids & tried and not any((name, key[1]) in self._given for name in portion.finding_ids)
            for at in portion.parts
        }

    def _own_edits(self, chosen: Chosen) -> list[EditKey]:
        reply = self.original(chosen)
        if isinstance(reply, Replacement):
            return []
        parts = parts_of(reply)
        return [edit_key(parts[at], chosen.finding) for at in self._portion_of(chosen).parts]

    def _note_acceptance(self, chosen: Chosen) -> None:
        key, said = reply_key(chosen.verdict), self._said.get(chosen.verdict.key())
        if said is None or said.reply not in (None, digest(self._texts[key])):
            return
        self.accepted.add(key)
        self._note_corrections(chosen, said)
        written = {colour.hex for *_, colour in colours_of(self.original(chosen))} if said.shades else set()
        for shade in said.shades:
            if shade.was.lower() not in written:
                raise UsageError(f"The fix for {chosen.finding.id} writes no colour {shade.was} to replace.")
            places: list[EditKey | ReplyKey] = [key, *self._own_edits(chosen)]
            for place in places:
                if self._shades[place].setdefault(shade.was.lower(), shade.now.lower()) != shade.now.lower():
                    raise UsageError(f"The decisions replace the colour {shade.was} in two ways.")

    def _note_corrections(self, chosen: Chosen, said: Decision) -> None:
        """A correction is made to a reply, so it holds wherever that reply is used."""
        words = [one.words for one in wordings_of(self.original(chosen))] if said.corrections else []
        numbered = self._words[reply_key(chosen.verdict)]
        for correction in said.corrections:
            meant = [n for n, was in enumerate(words, 1) if was == correction.was and correction.number in (None, n)]
            if not meant:
                raise UsageError(f"The fix for {chosen.finding.id} has no wording {correction.was!r} to correct.")
            for number in meant:
                if numbered.setdefault(number, correction.now) != correction.now:
                    raise UsageError(f"The decisions correct the fix for {chosen.finding.id} in two ways.")


def _shaded(part: Instruction, shades: dict[str, str]) -> Instruction:
    reply = with_shades(EditList((part,), ""), shades) if shades else None
    return reply.edits[0] if isinstance(reply, EditList) else part
