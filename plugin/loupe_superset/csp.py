"""Content security policies."""

HEADERS = ("Content-Security-Policy", "Content-Security-Policy-Report-Only")


def allow_connecting(policy: str, origin: str) -> str:
    """Return policy with origin added to what a page may connect to, and nothing else changed."""
    directives: dict[str, list[str]] = {}
    for name, *sources in filter(None, map(str.split, policy.split(";"))):
        directives.setdefault(name.lower(), sources)  # browsers ignore a repeated directive
    allowed = directives.get("connect-src", directives.get("default-src"))
    if allowed is None or origin in allowed:
        return policy
    directives["connect-src"] = [*(source for source in allowed if source != "'none'"), origin]
    return "; ".join(" ".join([name, *sources]) for name, sources in directives.items())
