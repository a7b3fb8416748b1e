import shutil
from pathlib import Path
from tempfile import mkdtemp

import pytest
import pytest_asyncio
from desk import PLAIN, RICH, Desk
from endpoint import Endpoint
from optmd.actions.sync import sync
from optmd.drafting.session import Session
from support import BAKERY, ScriptedLlm, bakery_reply, pair_of, verdict


@pytest.fixture(scope="session")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("my café")


@pytest.fixture(scope="session")
def endpoint():
    server = Endpoint()
    yield server
    server.close()


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def desks(root, endpoint):
    """A server for each kind of client, shared by the tests because it is slow to start."""
    started = {}

    async def start(name, capabilities=RICH, options=None, prepare=lambda desk: None):
        if name not in started:
            prepare(desk := Desk())
            started[name] = await desk.start(
                root,
                capabilities,
                options,
                OPTMD_LLM="openai:mock",
                OPENAI_BASE_URL=endpoint.url,
                XDG_CACHE_HOME=str(root / ".cache"),
            )
        started[name].clear()
        return started[name]

    yield start
    for desk in started.values():
        await desk.stop()


@pytest.fixture
def llm(root, endpoint):
    shutil.rmtree(root / ".cache/optmd/replies", ignore_errors=True)
    endpoint.reset()
    yield endpoint
    endpoint.open.set()


@pytest.fixture
def kind():
    return "rich"


@pytest_asyncio.fixture(loop_scope="session")
async def desk(desks, kind, llm):
    return await desks(kind, {"plain": PLAIN, "rich": RICH}[kind])


@pytest.fixture
def folder(root):
    return Path(mkdtemp(dir=root))


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def bakery_script():
    llm = ScriptedLlm(bakery_reply(), verdict())
    llm.name = "mock"
    session = Session(llm, Path("bakery.opt.md"), Path("bakery_model.py"), debug_tries=0)
    return (await sync(pair_of(BAKERY, ""), session)).script


@pytest.fixture
def problem(desk, folder):
    return desk.file(folder / "bakery.opt.md").write(BAKERY)


@pytest.fixture
def script(desk, folder, bakery_script):
    return desk.file(folder / "bakery_model.py").write(bakery_script)
