"""A service's address, kept apart from its secrets so that it can be printed."""

from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

from keyshelf.errors import BadSetting


@dataclass(frozen=True)
class ServiceUrl:
    scheme: str
    place: str  # host:port, then any path
    user: str = ""
    password: str = field(default="", repr=False)

    def __str__(self) -> str:
        return f"{self.scheme}://{self.place.partition('?')[0]}"

    def with_credentials(self) -> str:
        login = f"{quote(self.user, safe='')}:{quote(self.password, safe='')}@" if self.password else ""
        return f"{self.scheme}://{login}{self.place}"


def parse_url(url: str, setting: str, default_ports: dict[str, int]) -> ServiceUrl:
    """`default_ports` holds the schemes that are allowed."""
    scheme, _, rest = url.partition("://")
    login, _, place = rest.rpartition("@")  # by hand, since people paste passwords that hold / or #
    user, _, password = login.partition(":")
    try:
        parts = urlsplit(f"//{place}")
        default_port = default_ports[scheme.lower()]
        if not parts.hostname or " " in parts.netloc:
            raise ValueError
        if not parts.port:
            place = place.replace(parts.netloc, f"{parts.netloc.rstrip(':')}:{default_port}", 1)
    except (KeyError, ValueError):
        example = f"{next(iter(default_ports))}://user:password@host:port"
        raise BadSetting(f"{setting} is not a URL such as {example}") from None
    return ServiceUrl(scheme.lower(), place.rstrip("/"), unquote(user), unquote(password))
