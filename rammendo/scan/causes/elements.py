"""Causes in the markup: a list's or a widget's parent, a page's outline, and a component that is used many times."""

import re

from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait, rule_of
from rammendo.model.records import Finding
from rammendo.model.tree import TreeNode
from rammendo.model.values import CauseKind
from rammendo.scan.causes.trace import Trace, element_source
from rammendo.style.content import headings, role_of
from rammendo.style.naming import label_of, plain_classes
from rammendo.style.survey import Survey
from rammendo.util.seeded import digest


def parent_at_fault(frame: Survey, finding: Finding) -> TreeNode:
    node = frame.tree[finding.node]
    above = list(frame.tree.ancestors(node.number))
    if rule_of(finding.rule).cause == "parent_role":
        wanted = {role for check in finding.checks if isinstance(check.data, list) for role in check.data}
        if holder := next((one for one in above if role_of(one) in wanted), None):
            return holder
        if len(above) > 1 and above[0].tag == "li":
            return above[1]
    return above[0] if above else node


def trace_parent(frame: Survey, parent: TreeNode) -> Trace:
    children = [frame.tree[child] for child in parent.children if frame.tree[child].is_element]
    # Edits name the children that are not plain items, so only pages on which those are the same can share them.
    odd = [
        (frame.document.namer.selector(child.number), child.tag, role_of(child))
        for child in children
        if child.tag != "li" or role_of(child)
    ]
    source = element_source(frame, parent)
    key = (source.selector, parent.tag, role_of(parent))
    return Trace(CauseKind.PARENT, f"the structure of {label_of(parent)}", (*key, digest(odd)), key, element=source)


def trace_outline(frame: Survey, page: str) -> Trace:
    outline = [(frame.document.namer.selector(one.node.number), one.level) for one in headings(frame.layout)]
    return Trace(CauseKind.OUTLINE, "the levels of the page's headings", (digest(outline),), (page,))


def trace_component(frame: Survey, finding: Finding) -> Trace:
    node = frame.tree[finding.node]
    family = next((one for one in (node, *frame.tree.ancestors(node.number)) if plain_classes(one)), node)
    name = "".join(f".{one}" for one in plain_classes(family)[:1])
    label = node.tag + name if family is node else f"{node.tag} in {family.tag}{name}"
    source, around = element_source(frame, node), finding.surroundings
    same_anywhere = has_trait(finding.rule, Trait.SAME_FIX_ANYWHERE)
    context = () if same_anywhere else (around.resources, around.text_before[-20:], around.lang)
    whole_page = (around.page_title,) if node.tag in ("html", "body") else ()
    return Trace(
        CauseKind.COMPONENT,
        f"{label}: {_without_capital(finding.help)}",
        (finding.rule, label, role_of(node)),
        instance=digest(source.selector, source.start_tag, finding.traits.text, context, whole_page),
        element=source,
    )


def _without_capital(sentence: str) -> str:
    """An opening abbreviation, such as ARIA, keeps its capitals."""
    return re.sub(r"^[A-Z](?=[a-z])", lambda first: first[0].lower(), sentence)


def trace_by_markup(finding: Finding, why: str) -> Trace:
    """For a finding that is not in its frozen page."""
    key = (finding.rule, digest(finding.html), finding.url)
    return Trace(CauseKind.COMPONENT, f"{finding.traits.tag}: {finding.help}", key, untraced=why)
