"""The Celery queues. A message only says that work is waiting; the ledger says which, so none can be lost."""

from celery import Celery
from kombu.exceptions import OperationalError
from redis import AuthenticationError, RedisError

from keyshelf.errors import BadSetting, Unavailable
from keyshelf.local.redis import PrivateRedis
from keyshelf.local.urls import ServiceUrl, parse_url
from keyshelf.settings import Settings


def broker_url(settings: Settings) -> ServiceUrl:
    """Starts the private Redis if it is the one in use and is down."""
    text = settings.broker_url.get_secret_value() if settings.broker_url else PrivateRedis(settings).url()
    return parse_url(text, "KEYSHELF_BROKER_URL", {"redis": 6379, "rediss": 6379})


def queue_name(settings: Settings, task: str) -> str:
    return f"{task}.{settings.index}"


def celery_app(url: ServiceUrl) -> Celery:
    app = Celery("keyshelf", set_as_current=False)
    app.conf.update(
        broker_read_url=url.with_credentials(),  # unlike broker_url, these outrank a stray CELERY_BROKER_URL
        broker_write_url=url.with_credentials(),
        accept_content=["json"],
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": 5, "socket_timeout": 10, "max_retries": 0},
        # Celery's own default for rediss:// accepts any certificate.
        broker_use_ssl={"ssl_cert_reqs": "required"}
        if url.scheme == "rediss" and "?" not in url.place
        else None,
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=1,
        worker_proc_alive_timeout=600,  # a new process loads its models first
        worker_lost_wait=1,
        worker_redirect_stdouts=False,
    )
    return app


class Queue:
    def __init__(self, settings: Settings, task: str) -> None:
        self.url = broker_url(settings)
        self.task, self.name = task, queue_name(settings, task)
        self._app = celery_app(self.url)
        self._connection = self._app.connection_for_write()

    def fill(self, length: int, *arguments: object) -> None:
        """Top the queue up to this many messages."""
        try:
            self._connection.connect()
            waiting = self._connection.default_channel.queue_declare(self.name).message_count
            for _ in range(length - waiting):
                self._app.send_task(self.task, arguments, queue=self.name, connection=self._connection)
        except (OperationalError, RedisError, OSError) as error:
            if isinstance(error.__cause__ or error, AuthenticationError):
                raise BadSetting(f"Redis at {self.url} refused the password") from None
            raise Unavailable(f"can't reach Redis at {self.url}") from None
