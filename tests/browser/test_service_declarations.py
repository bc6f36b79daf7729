"""`services` in capture.json: its errors, and what a bundle gets."""

import json
import os
import socket
import struct
import threading
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest

from pytest_rea import ReaError, export, open_case
from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.desktop.services.bundled import SERVICES_ARCHIVE, unpack_services
from tests.bundles.support import find_free_port, write_files

SHOP = {"name": "shop", "command": ["./run"], "source": "services/shop", "port": 8000}


@pytest.fixture
def make_shop_capture(make_capture):
    def make(*services):
        capture = make_capture(manifest={"services": list(services)})
        write_files(capture / "services/shop", {"run": "#!/bin/sh\n", "data/prices.txt": "secret price"})
        (capture / "services/shop/run").chmod(0o755)
        return capture

    return make


@pytest.mark.parametrize(
    ("services", "expected_message"),
    [
        ([SHOP | {"port": 80}], r"services\[0\]\.port must be greater than or equal to 1024; found 80"),
        ([SHOP | {"command": "./run"}], r"services\[0\]\.command must be a list"),
        ([SHOP | {"name": "../shop"}], r"services\[0\]\.name must be lowercase"),
        ([SHOP | {"host": 'a" --flag'}], r"services\[0\]\.host must be a host name"),
        ([SHOP | {"source": "."}], r"services\[0\]\.source must be a relative path"),
        ([SHOP | {"source": "services/absent"}], "'services/absent' is not a directory"),
        ([SHOP | {"source": "seed/Documents"}], "must be outside seed/"),
        ([SHOP, SHOP | {"name": "bank"}], "services must not repeat a port"),
        ([SHOP, SHOP | {"port": 8001}], "services must not repeat a name"),
    ],
)
def test_an_invalid_service_is_refused(make_shop_capture, services, expected_message):
    capture = make_shop_capture(*services)
    with pytest.raises(ReaError, match=rf"capture\.json: .*{expected_message}"):
        open_case(capture).capture.recording.load_services()


def test_a_link_to_the_tasks_files_is_refused(make_shop_capture):
    capture = make_shop_capture(SHOP)
    (capture / "services/shop/answer").symlink_to(capture / "task.json")
    with pytest.raises(ReaError, match="contains answer, which is not a regular file of that directory"):
        open_case(capture).capture.recording.load_services()


def test_a_bundle_has_the_source_only_in_its_private_archive(make_shop_capture, tmp_path):
    case = open_case(make_shop_capture(SHOP | {"packages": ["nodejs"]}))
    environment = export(case, tmp_path / "bundle", target="harbor").directory / "environment"
    (definition,) = unpack_services(environment / SERVICES_ARCHIVE)
    assert [definition] == case.capture.recording.load_services()
    assert [path for path, file in definition.files.items() if file.is_executable] == ["run"]
    assert "services" not in json.loads((environment / "app.json").read_text())
    dockerfile = (environment / "Dockerfile").read_text()
    assert "install -d -m 700 services" in dockerfile
    assert "--no-install-recommends nodejs" in dockerfile


@contextmanager
def serve_filtered(user_ids):
    import uvicorn
    from starlette.responses import PlainTextResponse

    from pytest_rea.desktop.services.peer_filter import filter_peers

    port = find_free_port()
    application = filter_peers(PlainTextResponse("records"), user_ids)
    server = uvicorn.Server(uvicorn.Config(application, port=port, lifespan="off", log_config=None))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        assert wait_for(lambda: server.started, 30, 0.01)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.should_exit = True
        thread.join()


def fetch_status(url):
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
            return response.status
    except urllib.error.HTTPError as error:
        error.close()
        return error.code


@pytest.mark.parametrize(("user_id", "expected_status"), [(os.getuid(), 403), (os.getuid() + 1, 200)])
def test_the_data_plane_refuses_only_the_agents_accounts(protocol, user_id, expected_status):
    with serve_filtered([user_id]) as url:
        assert fetch_status(f"{url}/agentenv/home") == expected_status
        assert fetch_status(f"{url}/mcp") == 200


def test_a_client_that_resets_its_connection_is_refused(protocol):
    from pytest_rea.desktop.services.peer_filter import is_client_allowed

    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()) as client:
        ports = client.getsockname()[1], listener.getsockname()[1]
        with listener.accept()[0]:
            assert is_client_allowed(*ports, user_ids=[])
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            client.close()
            assert not is_client_allowed(*ports, user_ids=[os.getuid()])
