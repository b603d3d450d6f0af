import contextlib

import openai
import pytest

from lemon.serving.app import create_app
from lemon.serving.config import Config
from tests import tiny
from tests.serving.servers import Upstream, running


@pytest.fixture(scope="session")
def monitored():
    return tiny.monitor("lemon-claims").attach(tiny.llm(), tiny.tokenizer(tiny.CHATML))


@pytest.fixture
def stack():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def upstream(stack):
    server = Upstream()
    server.url = stack.enter_context(running(server))
    return server


@pytest.fixture
def serve(monitored, stack):
    """Starts the service, and gives OpenAI's client for it, with the service as `service`."""

    def start(monitored=monitored, **settings):
        app = create_app(monitored, Config("tiny", **settings))
        url = stack.enter_context(running(app))
        client = openai.OpenAI(base_url=url, api_key="theirs", max_retries=0, timeout=60)
        client.service, client.url = app.state.service, url
        return stack.enter_context(client)

    return start
