"""What a run was asked to do, and with which tools: the contents of run.json. It never holds a secret."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import Field

from rammendo.model.records import Model, Note

FORMAT = 3
# It goes up whenever the same fix on the same frozen page could get another verdict.
JUDGE_VERSION = 6
DEFAULT_MODEL = "claude-sonnet-5-6"


class Step(Model):
    action: Literal["click", "fill", "press", "wait_for"]
    selector: str
    value: str = ""


class View(Model):
    """How a page is shown. A frozen page is replayed the same way."""

    width: int = 1280
    height: int = 720
    device: str | None = None
    color_scheme: Literal["light", "dark"] = "light"
    locale: str = "en-US"


class Variant(Model):
    """A further state in which a site's pages are scanned. Its steps follow the site's own."""

    view: View
    steps: tuple[Step, ...] = ()


class SiteSettings(Model):
    """Secrets stand here as ${NAME}, and are read from the environment when a page is loaded."""

    own_origins: tuple[str, ...] = ()
    view: View = View()
    headers: dict[str, str] = Field(default_factory=dict)
    basic_auth: str | None = None
    auth: str | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    insecure: bool = False
    accept_status: tuple[int, ...] = ()
    # Whether pages behind a login or a secret are recorded, API answers and all.
    record_private: bool = False
    # Classes and attributes that the style sheets know and the site never sets, each as a selector.
    unused_states: tuple[str, ...] = ()
    # Those of the run's variants that this site has.
    variants: dict[str, Variant] = Field(default_factory=dict)

    def in_variant(self, name: str) -> "SiteSettings":
        variant = self.variants[name]
        return self.model_copy(update={"view": variant.view, "steps": self.steps + variant.steps, "variants": {}})


class Discovery(Model):
    sitemap: bool = False
    crawl: bool = False
    max_pages: int | None = None
    include_urls: tuple[str, ...] = ()
    exclude_urls: tuple[str, ...] = ()
    # Addresses that are found under one origin or prefix, and are scanned under another.
    map_origins: dict[str, str] = Field(default_factory=dict)


class ScanSettings(Model):
    local_only: bool = False
    timeout: float = 30
    markup_cap: int = 6000
    per_host: int = 4
    checks: Literal["axe", "all"] = "axe"
    tags: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    disable: tuple[str, ...] = ()
    discovery: Discovery = Discovery()
    defaults: SiteSettings = SiteSettings()
    # By URL prefix; the longest match wins.
    sites: dict[str, SiteSettings] = Field(default_factory=dict)
    # Local folders, by the host name that each is served under.
    folders: dict[str, str] = Field(default_factory=dict)
    # The hosts among them of which only single pages were named. Their scripts may not read the folder.
    single_file_hosts: tuple[str, ...] = ()
    # The folders whose every page was listed: each as it was named, by its address.
    listed_folders: dict[str, str] = Field(default_factory=dict)
    variants: tuple[str, ...] = ()
    # For each stored address that had a secret taken out, the variable that holds the real one.
    secret_addresses: dict[str, str] = Field(default_factory=dict)

    def views(self) -> list[View]:
        sites = (self.defaults, *self.sites.values())
        return [site.view for site in sites] + [variant.view for site in sites for variant in site.variants.values()]

    @property
    def uses_credentials(self) -> bool:
        sites = (self.defaults, *self.sites.values())
        steps = [step for site in sites for step in site.steps]
        steps += [step for site in sites for variant in site.variants.values() for step in variant.steps]
        logs_in = any(site.auth or site.basic_auth or site.headers for site in sites)
        return logs_in or bool(self.secret_addresses) or any(step.action == "fill" for step in steps)


class PromptInfo(Model):
    name: str
    sha256: str


# What one request is about.
Scope = Literal["element", "cause"]


class QuestionSettings(Model):
    """What decides the requests."""

    prompt: PromptInfo
    scope: Scope = "element"
    ask_about: Literal["own", "all"] = "own"
    sample: int | None = None
    # Set by `fix`, which asks each fixer only about the causes that are still open.
    only_causes: tuple[str, ...] | None = None
    # `fix` makes many runs with one judge, and tries the controls only in the first round and for a model.
    tries_controls: bool = True
    # The causes for which the built-in rules give an element another tag, and not a role or a level.
    real_tags: tuple[str, ...] = ()
    screenshots: bool = False
    text_only: bool = False


class LongPromptPrice(Model):
    """The prices of a call whose prompt has more tokens than `over`."""

    over: int = Field(ge=0)
    input: float = Field(ge=0, allow_inf_nan=False)
    output: float = Field(ge=0, allow_inf_nan=False)


class Price(Model):
    """US dollars for a million tokens."""

    input: float = Field(ge=0, allow_inf_nan=False)
    output: float = Field(ge=0, allow_inf_nan=False)
    source: str
    # Factors on those prices.
    cache_write: float = Field(default=1.25, ge=0)
    cache_read: float = Field(default=0.1, ge=0)
    batch: float = Field(default=0.5, ge=0)
    # For a call that Anthropic ran in the US alone, which a workspace can have as its default.
    us_only: float = Field(default=1, ge=1)
    long_prompt: LongPromptPrice | None = None


class ProviderName(StrEnum):
    ANTHROPIC = "anthropic"
    OPENAI = "openai"


class FixerKind(StrEnum):
    MODEL = "model"
    RULES = "rules"
    CONTROL = "control"
    REPLIES = "replies"
    CUSTOM = "custom"


class AskSettings(Model):
    model: str = DEFAULT_MODEL
    kind: FixerKind = FixerKind.MODEL
    provider: ProviderName = ProviderName.ANTHROPIC
    base_url: str | None = None
    api_key_env: str | None = None
    workspace_id: str | None = None
    price: Price | None = None
    max_cost: float = 5
    max_tokens: int = 8000
    effort: str | None = None
    epochs: int = 1
    attempts: int = 1
    batch: bool = False
    # The folder names of the runs beside this one that share its cap.
    shares_cap_with: tuple[str, ...] = ()


class JudgeSettings(Model):
    # How many of a cause's occurrences each fix is tried on; 0 for all.
    occurrences: int = 5
    thorough: bool = False
    pictures: int = 200


class Shard(Model):
    index: int
    count: int
    # A hash of all the pages that were listed, which the shards of one run agree on.
    listing: str = ""


class Fault(Model):
    where: Literal["api", "page"]
    share: float = Field(gt=0, le=1)


class Settings(Model):
    dry_run: bool
    seed: int = 0
    scan: ScanSettings
    questions: QuestionSettings
    ask: AskSettings
    judge: JudgeSettings = JudgeSettings()
    shard: Shard | None = None
    faults: tuple[Fault, ...] = ()

    @property
    def shards_by_site(self) -> bool:
        """A crawl needs all of a site's links, and a cause all of its pages."""
        return self.scan.discovery.crawl or self.questions.scope == "cause"


class SoftwareVersions(Model):
    rammendo: str
    python: str
    playwright: str
    browser: str
    axe: str
    axe_sha256: str
    # The browser that tried the fixes, which may not be the one that scanned.
    judge_browser: str | None = None
    # The JUDGE_VERSION that gave the verdicts.
    judge: int | None = None


class RunStatus(StrEnum):
    RUNNING = "running"
    COMPLETE = "complete"
    INCOMPLETE = "incomplete"


class StopReason(StrEnum):
    INTERRUPTED = "interrupted"
    CAP = "cap"
    SERVICE = "service"
    CANCELLED = "cancelled"
    # Something that the user can mend, such as a browser or a cluster that went away.
    SETUP = "setup"
    DISK = "disk"
    CRASH = "crash"


class Manifest(Model):
    format: int = FORMAT
    status: RunStatus = RunStatus.RUNNING
    # Why the run stopped before its work was done: in words, and as a value for programs.
    stopped: str | None = None
    stopped_by: StopReason | None = None
    created: str
    scanned_in: str | None = None
    # When the pages were scanned, if that was in an earlier run.
    scanned_at: str | None = None
    merged_from: tuple[str, ...] = ()
    # True when the replies were copied from another run, which paid for them.
    rejudged: bool = False
    settings: Settings
    versions: SoftwareVersions
    enabled_rules: tuple[str, ...]
    notes: tuple[Note, ...] = ()
    # Set once requests.jsonl is whole.
    planned: bool = False
    # The blob that holds what was worked out about the frozen pages to write the requests.
    worked_out: str | None = None
    sha256: dict[str, str] = Field(default_factory=dict)

    @property
    def scan_time(self) -> datetime:
        return datetime.fromisoformat(self.scanned_at or self.created)

    @property
    def still_scanning(self) -> bool:
        return not (self.planned or self.scanned_in or self.merged_from)
