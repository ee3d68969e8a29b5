"""What a measurement was made with. A difference here can change the results when nothing else did."""

from collections.abc import Iterator, Mapping

from rammendo.model.records import Model
from rammendo.model.settings import Manifest, ScanSettings, SiteSettings
from rammendo.util.seeded import digest

NOTHING = "none"
RULES_SHOWN = 8


class Conditions(Model):
    # By the name that a reader sees.
    settings: dict[str, str]
    rules: tuple[str, ...]


class ChangedCondition(Model):
    what: str
    old: str
    new: str


def _site_settings(site: SiteSettings) -> dict[str, str]:
    view = site.view
    return {
        "viewport": view.device or f"{view.width}x{view.height}",
        "colour scheme": view.color_scheme,
        "locale": view.locale,
        "included selectors": ", ".join(site.include),
        "excluded selectors": ", ".join(site.exclude),
        # A step can hold what is typed into a form, which has no place in a committed file.
        "steps": f"{len(site.steps)} ({digest([step.model_dump() for step in site.steps], length=6)})"
        if site.steps
        else "",
        "login": "used" if site.auth or site.basic_auth else "",
        "own origins": ", ".join(site.own_origins),
    }


def _variant_names(scan: ScanSettings) -> Iterator[str]:
    """Each with a hash of its settings, since one name can stand for other steps in the next run."""
    for name in scan.variants:
        defined = {
            site.variants[name].model_dump_json()
            for site in (scan.defaults, *scan.sites.values())
            if name in site.variants
        }
        yield f"{name} ({digest(sorted(defined), length=6)})"


def conditions_of(manifest: Manifest) -> Conditions:
    versions, settings = manifest.versions, manifest.settings
    sites = [_site_settings(site) for site in (settings.scan.defaults, *settings.scan.sites.values())]
    prompt = settings.questions.prompt
    found = {
        "axe": f"{versions.axe} ({versions.axe_sha256[:8]})",
        "browser": versions.browser,
        "rammendo": versions.rammendo,
        **{name: "; ".join(sorted({site[name] for site in sites} - {""})) for name in sites[0]},
        "variants": ", ".join(_variant_names(settings.scan)),
        "markup cap": str(settings.scan.markup_cap),
        "local only": "yes" if settings.scan.local_only else "no",
        "prompt": f"{prompt.name} ({prompt.sha256[:8]})",
        "shard": f"{settings.shard.index}/{settings.shard.count}" if settings.shard else "",
        "INJECTED faults": ", ".join(f"{fault.where}:{fault.share:g}" for fault in settings.faults),
    }
    return Conditions(settings={name: value for name, value in found.items() if value}, rules=manifest.enabled_rules)


def asking_of(manifest: Manifest) -> dict[str, str]:
    """What matters only when the fixes of two runs are compared."""
    settings = manifest.settings
    ask, questions = settings.ask, settings.questions
    found = {
        "model": ask.model,
        "server": ask.base_url,
        "effort": ask.effort,
        "max tokens": ask.max_tokens,
        "epochs": ask.epochs,
        "attempts": ask.attempts,
        "sample": questions.sample and f"{questions.sample} (seed {settings.seed})",
        "scope": questions.scope,
        "asked about": questions.ask_about,
        "screenshots": questions.screenshots and "sent",
        "occurrences tried": settings.judge.occurrences or "all",
        "thorough": settings.judge.thorough and "yes",
        "judge's version": None if manifest.settings.dry_run else manifest.versions.judge,
        "judge's browser": manifest.versions.judge_browser,
    }
    return {name: str(value) for name, value in found.items() if value}


def changed(old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[ChangedCondition]:
    for name in {**old, **new}:
        if old.get(name) != new.get(name):
            yield ChangedCondition(what=name, old=old.get(name, NOTHING), new=new.get(name, NOTHING))


def differences(old: Conditions, new: Conditions) -> Iterator[ChangedCondition]:
    def only_in(one: Conditions, other: Conditions) -> str:
        extra = sorted(set(one.rules) - set(other.rules))
        more = f" and {len(extra) - RULES_SHOWN} more" if len(extra) > RULES_SHOWN else ""
        return f"{len(one.rules)}" + (f", with {', '.join(extra[:RULES_SHOWN])}{more}" if extra else "")

    yield from changed(old.settings, new.settings)
    if set(old.rules) != set(new.rules):
        yield ChangedCondition(what="rules", old=only_in(old, new), new=only_in(new, old))
