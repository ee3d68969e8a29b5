"""Everything that a user can ask of a run. The command line's flags and the docs' table are made from this class.

None means "not given": the value then comes from rammendo.toml, from the stored run, or from settings.py.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

RUN, PAGES, SITES, RULES, QUESTIONS, MODEL, JUDGE = (
    "The run", "Finding pages", "Site settings", "Rules", "Questions", "Model and money", "Judging",
)  # fmt: skip


def flag(group: str, metavar: str, text: str, default: Any = None, least: float | None = None) -> Any:
    return field(default=default, metadata={"group": group, "metavar": metavar, "help": text, "least": least})


@dataclass(frozen=True, kw_only=True)
class Options:
    out: Path | None = flag(RUN, "DIR", "The new run's folder. Default: a new folder in runs/.")
    local_only: bool = flag(RUN, "", "Load pages, resources and sitemaps from loopback only.", False)
    lanes: int | None = flag(RUN, "N", "Pages worked on at once. Default: one for each core, from 2 to 8.", least=1)
    timeout: float | None = flag(RUN, "S", "The deadline for loading one page. Default: 30.", least=0.1)
    seed: int | None = flag(RUN, "N", "Decides samples, the order of asking and injected faults. Default: 0.", least=0)
    config: Path | None = flag(RUN, "FILE", "Settings for each site. Default: rammendo.toml, if it is there.")
    browser: str | None = flag(RUN, "PATH", "The Chromium or Chrome to use. Also RAMMENDO_BROWSER.")
    shard: str | None = flag(RUN, "I/N", "Take only the I-th of N parts of the pages or sites, for `merge` to join.")
    cluster: str | None = flag(RUN, "ADDRESS", "Scan and try fixes on the workers of this Dask scheduler.")
    inject_fault: Sequence[str] = flag(RUN, "KIND:SHARE", "Fail a share of calls on purpose: api:0.2 or page:0.1.", ())

    sitemap: bool = flag(PAGES, "", "Add the pages in each site's sitemap.", False)
    crawl: bool = flag(PAGES, "", "Add the pages that each site's links lead to.", False)
    max_pages: int | None = flag(PAGES, "N", "The most pages to find for one site. Default: 50.", least=1)
    include_url: Sequence[str] = flag(PAGES, "PATTERN", "Find only addresses that match, such as /blog/*.", ())
    exclude_url: Sequence[str] = flag(PAGES, "PATTERN", "Leave out addresses that match.", ())
    map_origin: Sequence[str] = flag(PAGES, "FROM=TO", "Scan what a sitemap or link names at FROM under TO.", ())
    per_host: int | None = flag(PAGES, "N", "Pages loading at once from one host. Default: 4.", least=1)
    web_root: Path | None = flag(PAGES, "DIR", "Serve local files from this folder, for links that start with /.")
    since: str | None = flag(PAGES, "RUN", "Take over from this run each page whose responses have not changed.")

    own_origin: Sequence[str] = flag(SITES, "ORIGIN", "A further origin whose frames are yours.", ())
    viewport: str | None = flag(SITES, "WxH", "The window's size. Default: 1280x720.")
    device: str | None = flag(SITES, "NAME", "One of Playwright's devices, such as 'Pixel 7'.")
    color_scheme: str | None = flag(SITES, "SCHEME", "light or dark. Default: light.")
    locale: str | None = flag(SITES, "TAG", "The browser's language. Default: en-US.")
    variant: Sequence[str] = flag(SITES, "A,B", "Also scan these variants: phone, dark, or your own.", ())
    header: Sequence[str] = flag(SITES, "'NAME: VALUE'", "A header for the site's own origin.", ())
    basic_auth: str | None = flag(SITES, "USER:PASSWORD", "HTTP basic auth for the site's own origin.")
    auth: Path | None = flag(SITES, "FILE", "A login that `rammendo login` saved.")
    record_private: bool = flag(
        SITES, "", "Record pages behind a login too, so that fixes are tried with their scripts.", False
    )
    insecure: bool = flag(SITES, "", "Accept any TLS certificate, such as a staging site's own.", False)
    accept_status: Sequence[str] = flag(
        SITES, "STATUS", "Scan pages that are served with this status, such as 404.", ()
    )
    include: Sequence[str] = flag(SITES, "SELECTOR", "Scan only this part of each page.", ())
    exclude: Sequence[str] = flag(SITES, "SELECTOR", "Leave this part of each page out.", ())

    checks: str | None = flag(
        RULES, "WHOSE", "axe, or all to add rammendo's own rules. Default: axe, but all for fix and gate."
    )
    tags: Sequence[str] = flag(RULES, "A,B", "Run the rules with these tags, such as wcag2a,wcag2aa.", ())
    rules: Sequence[str] = flag(RULES, "A,B", "Run these rules.", ())
    disable: Sequence[str] = flag(RULES, "A,B", "Do not run these rules.", ())
    axe_script: Path | None = flag(RULES, "FILE", "Another version of axe-core, 4.8 or newer.")
    markup_cap: int | None = flag(
        RULES, "CHARS", "Longer elements are shortened, and say so. Default: 6000.", least=100
    )

    scope: str | None = flag(QUESTIONS, "SCOPE", "What one request is about: an element (the default), or a cause.")
    prompt: Path | None = flag(QUESTIONS, "FILE", "Another prompt than prompts/fix.md or prompts/cause.md.")
    sample: int | None = flag(
        QUESTIONS, "N", "Ask about a seeded sample of N causes, spread over sites and rules.", least=1
    )
    ask_about: str | None = flag(
        QUESTIONS, "WHOSE", "own (the default), or all to add third-party and unknown findings."
    )
    screenshots: bool = flag(QUESTIONS, "", "Also send a screenshot with each question that needs wording.", False)
    text_only: bool = flag(QUESTIONS, "", "Send none of the pages' images, for a model that takes none.", False)

    model: Sequence[str] = flag(
        MODEL, "NAME", "A model, PROVIDER:MODEL, rules, or control:NAME. Repeat it to compare several.", ()
    )
    provider: str | None = flag(MODEL, "NAME", "anthropic (the default), or openai for any Chat Completions server.")
    replies: Path | None = flag(
        MODEL, "FILE", "Judge answers made elsewhere: JSON Lines of findingId or causeId, and text."
    )
    max_cost: float | None = flag(MODEL, "USD", "A cap for the whole run, resumes included. Default: 5.", least=0)
    send_private: bool = flag(MODEL, "", "Let pages behind a login or a secret go to the model.", False)
    base_url: str | None = flag(MODEL, "URL", "Another server that speaks the provider's API.")
    api_key_env: str | None = flag(MODEL, "NAME", "The variable that holds the key. Other servers get none without it.")
    workspace_id: str | None = flag(
        MODEL, "ID", "For an Anthropic key of several workspaces. Also ANTHROPIC_WORKSPACE_ID."
    )
    price: str | None = flag(MODEL, "IN,OUT", "The model's price, in US dollars for a million tokens.")
    prices: Path | None = flag(MODEL, "FILE", "A price list to lay over the built-in one.")
    max_tokens: int | None = flag(MODEL, "N", "The limit for one answer, thinking included. Default: 8000.", least=1)
    effort: str | None = flag(
        MODEL, "LEVEL", "How hard the model thinks: none, minimal, low, medium, high, xhigh or max."
    )
    epochs: int | None = flag(MODEL, "N", "Ask each question N times. Default: 1.", least=1)
    attempts: int | None = flag(MODEL, "N", "Give the model the judge's reason, up to N tries. Default: 1.", least=1)
    batch: bool = flag(MODEL, "", "Use Message Batches, at half price. It can take hours.", False)
    concurrency: int | None = flag(MODEL, "N", "Calls at once. Default: 8.", least=1)

    rejudge: bool = flag(JUDGE, "", "Judge the replies that RUN holds again, without calling a model.", False)
    occurrences: int | None = flag(
        JUDGE, "N", "Try a fix on N occurrences of its cause; 0 for all. Default: 5.", least=0
    )
    thorough: bool = flag(JUDGE, "", "Take no short cuts: run every rule on the whole page for each fix.", False)
    pictures: int | None = flag(
        JUDGE, "N", "Take pictures of the N gravest causes for the report. Default: 200.", least=0
    )

    def given(self, *groups: str) -> dict[str, Any]:
        """The options that were set, of all groups or of some."""
        return {
            option.name: getattr(self, option.name)
            for option in fields(self)
            if getattr(self, option.name) not in (option.default, [])
            and (not groups or option.metadata["group"] in groups)
        }


def spelled(name: str) -> str:
    return "--" + name.replace("_", "-")
