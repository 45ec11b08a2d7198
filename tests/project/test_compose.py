"""No Docker engine is needed: Compose resolves the file, and Keyshelf's services are run as it says."""

import json
import os
import subprocess

import httpx
import pytest

from keyshelf.local.fetch import conda_prefix
from keyshelf.local.urls import parse_url
from keyshelf.settings import Settings
from tests.grobid.replay import ReplayServer, tei
from tests.proxy import proxy
from tests.running import PROJECT, eventually, free_port
from tests.worker.shelf import Shelf

pytestmark = pytest.mark.packaging
SECRETS = ["ELASTIC_PASSWORD", "REDIS_PASSWORD", "KIBANA_PASSWORD", "KIBANA_KEY", "WEB_TOKEN"]


def compose_config(secrets):
    compose = conda_prefix(Settings().cache, "docker-compose", "5.5.1") / "bin/docker-compose"
    command = [
        compose,
        "--env-file",
        os.devnull,
        "-f",
        PROJECT / "docker-compose.yml",
        "config",
        "--format",
        "json",
    ]
    return subprocess.run(command, env=secrets, capture_output=True, text=True)


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(missing):
    result = compose_config({name: "x" for name in SECRETS if name != missing})
    assert result.returncode != 0 and missing in result.stderr


def test_images_are_pinned_and_ports_are_on_loopback():
    services = json.loads(compose_config(dict.fromkeys(SECRETS, "x")).stdout)["services"].values()
    assert all(each["image"].rpartition(":")[2][0].isdigit() for each in services if "build" not in each)
    assert {port["host_ip"] for each in services for port in each.get("ports", [])} == {"127.0.0.1"}
    assert all("healthcheck" in each for each in services if each["restart"] == "unless-stopped")


def test_keyshelfs_services_run_with_their_own_commands_and_environment(tmp_path, library_env):
    node = parse_url(library_env["KEYSHELF_ELASTICSEARCH_URL"], "", {"http": 80})
    broker = parse_url(library_env["KEYSHELF_BROKER_URL"], "", {"redis": 6379})
    secrets = dict.fromkeys(SECRETS, "x") | {
        "ELASTIC_PASSWORD": node.password,
        "REDIS_PASSWORD": broker.password,
    }
    services = json.loads(compose_config(secrets).stdout)["services"]
    shelf, port, imports = Shelf(tmp_path.resolve(), library_env), free_port(), []
    shelf.add("a.pdf")

    def be_kibana(request, body):
        imports.append(request.path)
        return 200, b'{"success": true}'

    with ReplayServer(tei("Read by GROBID", "Herons wade.")) as grobid, proxy(str(node), be_kibana) as kibana:
        places = {
            "elastic@elasticsearch:9200": f"{node.user}@{node.place}",
            "redis:6379/0": broker.place,
            "http://grobid:8070": grobid.url,
            "kibana:5601": f"127.0.0.1:{kibana}",
            "/papers": str(shelf.folder),
            "0.0.0.0": "127.0.0.1",
            "8765": str(port),
        }

        def here(text):
            found = next((there for there in places if there in text), None)
            return text.replace(found, places[found]) if found else text

        def start(service):
            environment = {name: here(value) for name, value in service["environment"].items()}
            return shelf.start(*map(here, service["command"]), **environment)

        try:
            running = {name: start(service) for name, service in services.items() if "build" in service}
            assert running.pop("dashboard").wait(60) == 0 and "saved_objects/_import" in imports[0]
            shelf.wait_until_in_step()
            eventually(lambda: str(port) in running["web"].log())
            search = f"http://127.0.0.1:{port}/api/search?q=herons"
            assert httpx.get(search).status_code == 401
            hits = httpx.get(search, headers={"Authorization": "Bearer x"}, timeout=60).json()["hits"]
            assert [hit["title"] for hit in hits] == ["Read by GROBID"]
            subprocess.run(list(map(here, services["web"]["healthcheck"]["test"][1:])), check=True)
            assert all(process.poll() is None for process in running.values())
        finally:
            shelf.close()
