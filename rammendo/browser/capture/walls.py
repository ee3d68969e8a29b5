"""Recognises what a server can send in place of the page: an error, a download, a bot check or a login wall."""

import re
from collections.abc import Container, Mapping
from typing import Any
from urllib.parse import urlsplit

from rammendo.browser import limits
from rammendo.browser.capture.outcome import NotScanned
from rammendo.model.values import PageStatus
from rammendo.util.urls import LOCAL_DOMAIN, host_of

HTML_TYPES = ("text/html", "application/xhtml+xml")
TRANSIENT_STATUSES = frozenset({408, 429, 500, 502, 503, 504})
TRANSIENT_NETWORK = re.compile(
    "RESET|CLOSED|EMPTY_RESPONSE|TIMED_OUT|NETWORK_CHANGED|PROTOCOL_ERROR|MISMATCH|INCOMPLETE"
)
NETWORK_CAUSES = {
    "ERR_NAME_NOT_RESOLVED": "the host name was not found",
    "ERR_CONNECTION_REFUSED": "the connection was refused",
    "ERR_TOO_MANY_REDIRECTS": "it redirects in a loop",
    "ERR_CERT_": "its TLS certificate is not trusted; see --insecure",
    "ERR_BLOCKED_BY_RESPONSE": "it refuses to be framed",
    "ERR_BLOCKED_BY_CSP": "the page's Content Security Policy forbids it",
    "ERR_SSL_": "the TLS handshake failed",
    "ERR_UNSAFE_PORT": "browsers refuse that port",
    "ERR_UNSAFE_REDIRECT": "it redirects to something that is not a web page",
}
CHALLENGE = re.compile(
    r"just a moment\b|checking (if the site|your browser)"
    r"|(verify|verifying|confirm|prove) (that )?you('| a)re (a )?human"
    r"|are you (a )?(robot|human)|not a (ro)?bot\b|pardon our interruption|attention required"
    r"|unusual traffic|request (unsuccessful|(was )?(blocked|rejected))|requested url was rejected|press (&|and) hold"
    r"|enable (javascript|js) and (cookies|disable)|human verification|bot (check|detection|verification)"
    r"|(complete|solve) the (captcha|security check)|you have been blocked|ddos protection"
    r"|dass sie ein mensch|kein roboter|que vous êtes (un )?humain|pas un robot|que (eres|es) (un )?humano"
    r"|что вы не робот|人間であること|ロボットではありません|您是真人|人机验证",
    re.IGNORECASE,
)
ERROR_TITLE = re.compile(
    r"(http |error:? )?([45]\d\d\W*)?(error\W*)?(forbidden|access denied|unauthori[sz]ed|(page |file )?not found"
    r"|internal server error|bad gateway|service (temporarily )?unavailable|gateway time-?out|too many requests)\W*",
    re.IGNORECASE,
)
LOGIN_ADDRESS = re.compile(
    r"(^|[/._#-])(log[-_]?(in|on)|sign[-_]?(in|on)|sso|saml2?|oauth2?|auth|authorize|authenticate|sessions?/new"
    r"|anmeld(en|ung)|connexion|accedi|inloggen|iniciar-sesion)($|[/._?-])",
    re.IGNORECASE,
)
LOGIN_WORDS = re.compile(
    r"\b(log ?(in|on)|sign[ -]?(in|on)|anmeld(en|ung)|einloggen|connexion|se connecter|iniciar sesi[oó]n|accedi"
    r"|inloggen|entrar|zaloguj|вход|войти)\b|ログイン|登录|登入|로그인|تسجيل الدخول",
    re.IGNORECASE,
)
# Bot checks and login walls have little text. A longer page that mentions a captcha or has a login box is content.
CHALLENGE_TEXT = 700
LOGIN_TEXT = 1500


def network_failure(error: str, local_only: bool) -> NotScanned:
    code = found[0] if (found := re.search(r"ERR_[A-Z0-9_]+", error)) else error
    cause = next((cause for prefix, cause in NETWORK_CAUSES.items() if code.startswith(prefix)), "the request failed")
    if local_only and code == "ERR_NAME_NOT_RESOLVED":
        cause = "it leads off loopback, which --local-only forbids"
    return NotScanned(PageStatus.UNREACHABLE, f"{cause} ({code})", transient=bool(TRANSIENT_NETWORK.search(code)))


def refusal_in_response(status: int, headers: Mapping[str, str], accepted: Container[int] = ()) -> NotScanned | None:
    """`accepted` holds the error statuses with which the site serves real pages."""
    if headers.get("cf-mitigated") == "challenge" or headers.get("x-amzn-waf-action") in ("challenge", "captcha"):
        return NotScanned(PageStatus.BLOCKED, f"a bot check answered (HTTP {status})")
    if status in (401, 407) and status not in accepted:
        return NotScanned(PageStatus.BLOCKED, f"it needs a login (HTTP {status}); see --auth and --basic-auth")
    if status >= 300 and status != 304 and status not in accepted:
        return NotScanned(PageStatus.HTTP_ERROR, f"HTTP {status}", transient=status in TRANSIENT_STATUSES)
    if status in (204, 205):
        return NotScanned(PageStatus.NOT_HTML, f"HTTP {status}, with no content")
    kind = headers.get("content-type", "").split(";")[0].strip().lower()
    if kind and kind not in HTML_TYPES:
        return NotScanned(PageStatus.NOT_HTML, f"it is {kind[:80]}")
    if headers.get("content-disposition", "").lower().startswith("attachment"):
        return NotScanned(PageStatus.NOT_HTML, "it is a download")
    length = headers.get("content-length", "")
    if length.isdecimal() and int(length) > limits.DOCUMENT_BYTES:
        return NotScanned(PageStatus.FAILED, f"it is larger than the limit of {limits.mb(limits.DOCUMENT_BYTES)}")
    return None


def bot_check(face: Mapping[str, Any]) -> NotScanned | None:
    """`face` is what the page shows, from face.js."""
    if face["textLength"] > CHALLENGE_TEXT or face["links"] > 6:
        return None
    # A small page of the site's own may carry "I'm not a robot" in a form; a challenge has no form to fill in.
    found = CHALLENGE.search("\n".join([face["title"], face["heading"], "" if face["fields"] else face["text"]]))
    return NotScanned(PageStatus.BLOCKED, f'a bot check or block page answered ("{found[0]}")') if found else None


def error_page(listed: str, face: Mapping[str, Any]) -> NotScanned | None:
    """A server's or a proxy's bare error page, sent with a status that counts as a success."""
    meant = re.search(r"[45]\d\d|error|not-?found", urlsplit(listed).path.rpartition("/")[2], re.IGNORECASE)
    if meant or face["textLength"] > CHALLENGE_TEXT or face["links"] > 2:
        return None
    said = next((text for text in (face["title"], face["heading"]) if ERROR_TITLE.fullmatch(text.strip())), None)
    return NotScanned(PageStatus.HTTP_ERROR, f'it is a bare error page ("{said}")') if said else None


def _is_login_address(url: str) -> bool:
    parts = urlsplit(url)
    subdomain = ".".join((parts.hostname or "").split(".")[:-2])
    return any(LOGIN_ADDRESS.search(part) for part in (subdomain, parts.path, parts.fragment))


def login_wall(listed: str, face: Mapping[str, Any]) -> NotScanned | None:
    asked, got = urlsplit(listed), urlsplit(face["url"])
    moved = (asked.path.rstrip("/"), (asked.hostname or "").removeprefix("www.")) != (
        got.path.rstrip("/"),
        (got.hostname or "").removeprefix("www."),
    ) or (got.fragment != asked.fragment and _is_login_address(face["url"]))
    titled = bool(LOGIN_WORDS.search(f"{face['title']} {face['heading']}"))
    brief = face["textLength"] < LOGIN_TEXT
    if moved and LOGIN_ADDRESS.search(asked.path.rstrip("/").rpartition("/")[2]):
        return None  # the login page is what was listed
    if moved:
        asks = face["password"] or titled or (face["fields"] and brief)
        wall = (_is_login_address(face["url"]) and asks) or (
            face["password"] and brief and (titled or face["passwordInContent"])
        )
    else:
        # A folder has no server that could put a login form in the place of its page.
        is_own_form = _is_login_address(listed) or host_of(listed).endswith(LOCAL_DOMAIN)
        wall = face["password"] and titled and brief and not is_own_form
    if not wall:
        return None
    how = f"it redirects to a login page, {face['url'].split('?')[0]}" if moved else "it shows a login form"
    return NotScanned(PageStatus.BLOCKED, f"{how}; see `rammendo login` and --auth")
