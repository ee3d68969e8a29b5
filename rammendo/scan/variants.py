"""Joins the scans of one page's variants, so that a finding that several show is counted once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence

from rammendo.model.records import DEFAULT_VARIANT, Finding, Note, PageVariant, Undecided
from rammendo.model.records.findings import VariantPlace
from rammendo.model.values import PageStatus
from rammendo.scan.findings import Scanned
from rammendo.util.seeded import digest

# From the surest sign that two findings are one element to the weakest. A phone's layout can change an element's
# selector, its classes and the text beside it, and scripts can move it.
SAME_ELEMENT: tuple[Callable[[Finding, str], Hashable], ...] = (
    lambda finding, place: (place, finding.traits),
    lambda finding, _: (
        finding.traits,
        finding.html,
        finding.surroundings.text_before,
        finding.surroundings.text_after,
    ),
    lambda finding, _: (finding.traits, finding.target),
    lambda finding, _: (finding.traits, finding.surroundings.ancestors) if finding.traits.text else None,
    # Its text differs, as a clock's does.
    lambda finding, place: (place, finding.traits.tag, finding.traits.attributes),
)


def join_variants(default: Scanned, others: Mapping[str, Scanned]) -> Scanned:
    findings = [finding.model_copy(update={"variants": (DEFAULT_VARIANT,)}) for finding in default.findings]
    places, undecided = dict(default.places), {_undecided_key(one): one for one in default.undecided}
    notes, variants = list(default.page.notes), []
    for name, scanned in others.items():
        page = scanned.page
        variants.append(
            PageVariant(name=name, status=page.status, reason=page.reason, frames=page.frames, frozen=page.frozen)
        )
        if page.status is not PageStatus.SCANNED:
            notes.append(Note(kind="variant_not_scanned", detail=f"{name}: {page.reason}"))
        notes += [
            note.model_copy(update={"detail": f"{name}: {note.detail}"}) for note in page.notes if note not in notes
        ]
        known = _known(findings, places, scanned)
        for finding in scanned.findings:
            if (index := known.get(finding.id)) is not None:
                findings[index] = _also_in(findings[index], name, finding)
            else:
                own_id = digest(finding.id, name, length=16)
                findings.append(finding.model_copy(update={"id": own_id, "variants": (name,)}))
                places[own_id] = scanned.places[finding.id]
        for one in scanned.undecided:
            undecided.setdefault(_undecided_key(one), one.model_copy(update={"variant": name}))
    counts = {"findings": len(findings), "undecided": len(undecided)}
    private = any(one.page.private for one in (default, *others.values()))
    joined = default.page.model_copy(
        update={"variants": tuple(variants), "notes": tuple(notes), "private": private, **counts}
    )
    return Scanned(joined, tuple(findings), tuple(undecided.values()), places)


def _undecided_key(result: Undecided) -> Hashable:
    return result.rule, result.target


def _also_in(finding: Finding, name: str, seen: Finding) -> Finding:
    measured = {name: seen.checks} if seen.checks != finding.checks else {}
    place = VariantPlace(
        frame=seen.frame, node=seen.node, opening=seen.opening, has_same_markup=seen.html == finding.html
    )
    return finding.model_copy(
        update={
            "variants": (*finding.variants, name),
            "variant_checks": finding.variant_checks | measured,
            "variant_places": finding.variant_places | {name: place},
        }
    )


def _known(findings: Sequence[Finding], places: Mapping[str, str], scanned: Scanned) -> dict[str, int]:
    """Maps the id of each finding in `scanned` that an earlier variant showed too to its index in `findings`."""
    known: dict[str, int] = {}
    for sign in SAME_ELEMENT:
        taken, waiting = set(known.values()), defaultdict(list)
        for index, finding in enumerate(findings):
            if index not in taken and (key := sign(finding, places[finding.id])):
                waiting[finding.rule, key].append(index)
        keys = {f.id: (f.rule, sign(f, scanned.places[f.id])) for f in scanned.findings if f.id not in known}
        counts = Counter(keys.values())
        for finding_id, key in keys.items():
            # Findings that look alike are paired in order, and only if both sides have equally many.
            if len(waiting[key]) == counts[key]:
                counts[key] -= 1
                known[finding_id] = waiting[key].pop(0)
    return known
