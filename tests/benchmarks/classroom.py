"""One server and a class: 30 websocket clients on loopback, each acting every 5 seconds, while two of them train."""

import asyncio
import json
import random
import re
import time
import uuid

import numpy as np
import psutil
from tests.browser.driver import serving
from tornado.httpclient import AsyncHTTPClient
from tornado.websocket import websocket_connect

import hmmscope as hs
from hmmscope_explorer.figures.graph.screen import StateGraph

STUDENTS, TRAINERS, PAUSE, ROUNDS = 30, 2, 5.0, 8
TRAINING = "page=train&states=H%3D15,E%3D9,C%3D12&passes=1000&restarts=20"
MODEL = hs.load("oss36")


def models_in(value):
    if isinstance(value, dict) and "attributes" in value:
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from models_in(item)


class Client:
    """Speaks Bokeh's protocol without building the page, so that the server has the machine to itself."""

    async def join(self, server, query):
        page = await AsyncHTTPClient().fetch(f"{server.url}?{query}", request_timeout=120)
        token = re.search(r'"token":\s*"([^"]+)"', page.body.decode())[1]
        self.socket = await websocket_connect(
            f"ws://127.0.0.1:{server.port}/ws", subprotocols=["bokeh", token], max_message_size=10**8
        )
        self.inbox, self.received = asyncio.Queue(), 0
        await self.socket.read_message()  # The server says when it is ready.
        self._reader = asyncio.create_task(self._read())
        self.send("PULL-DOC-REQ", {})
        self.models = list(models_in(json.loads(await self.wait_for('{"doc"'))))
        self.send_event("document_ready")
        await self.wait_for('"children"')  # The rest of the page.
        return self

    async def _read(self):
        while (frame := await self.socket.read_message()) is not None:
            if isinstance(frame, str) and len(frame) > 150:
                self.received += 1
                self.inbox.put_nowait(frame)

    def send(self, kind, content):
        for frame in ({"msgid": uuid.uuid4().hex, "msgtype": kind}, {}, content):
            self.socket.write_message(json.dumps(frame))

    def send_event(self, name, **values):
        event = {"type": "event", "name": name, "values": {"type": "map", "entries": list(values.items())}}
        self.send("PATCH-DOC", {"events": [{"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}]})

    def find(self, **attributes):
        return next(each for each in self.models if attributes.items() <= each["attributes"].items())

    def tap(self, figure, x, y):
        self.send_event("tap", model={"id": self.find(name=figure)["id"]}, sx=0, sy=0, x=x, y=y)

    async def wait_for(self, text, others=None):
        """The first frame that holds `text`. A match of `others` before it would be another visitor's doing."""
        while text not in (frame := await asyncio.wait_for(self.inbox.get(), 60)):
            assert not (others and re.search(others, frame)), "a visitor was shown what it had not asked for"
        return frame

    def leave(self):
        self.socket.close()


def actions(client, page, choices):
    """Clicks and decodes without end, each as (what to do, the title that answers it, any title of that kind)."""
    graph = StateGraph()
    graph.show(MODEL)
    while True:
        if page == "model":
            for state in choices.sample(range(24), 24):  # Not coil, one of whose states is on show at the start.
                yield (
                    lambda state=state: client.tap("graph", *graph.data.layout.places[state]),
                    f'"State {MODEL.states[state]}"',
                    r'"State [HEC]\d',
                )
            continue
        data = client.find(label="Sequence")
        menu = client.find(data=data)
        for index in choices.sample(range(1, 38), 37):
            title = data["attributes"]["titles"][index]
            yield (
                lambda title=title, menu=menu: client.send_event("data_event", model={"id": menu["id"]}, data=title),
                f'"{hs.examples(MODEL)[index].id}, ',
                None,
            )
            position = choices.randrange(21, 45)
            yield (
                lambda position=position: client.tap("tracks", position, 2),
                f'"Position {position} ',
                r'"Position (?!20 )\d',
            )


async def work(client, page, seed, rounds, pause):
    choices, times = random.Random(seed), []
    await asyncio.sleep(choices.uniform(0, pause))
    for _, (act, answer, others) in zip(range(rounds), actions(client, page, choices), strict=False):
        while not client.inbox.empty():
            client.inbox.get_nowait()
        began = time.perf_counter()
        act()
        await client.wait_for(answer, others)
        times.append(time.perf_counter() - began)
        await asyncio.sleep(max(pause - times[-1], 0.2))
    return times


async def lesson(server, pages, trainers, rounds, pause):
    """Response times, and the server's megabytes while all are there."""
    clients = [await Client().join(server, f"page={page}") for page in pages]
    training = [await Client().join(server, TRAINING) for _ in range(trainers)]
    await asyncio.sleep(3)
    frames = [client.received for client in training]
    times = await asyncio.gather(
        *(
            work(client, page, seed, rounds, pause)
            for seed, (client, page) in enumerate(zip(clients, pages, strict=True))
        )
    )
    assert all(client.received > before + rounds for client, before in zip(training, frames, strict=True)), (
        "training stalled"
    )
    memory = psutil.Process(server.process.pid).memory_info().rss / 2**20
    for client in (*clients, *training):
        client.leave()
    return np.concatenate(times), memory


async def measure(server):
    process = psutil.Process(server.process.pid)
    await lesson(server, ["model", "decode"], 1, 2, 0.5)  # Loads and compiles all that is used.
    await asyncio.sleep(20)
    alone = np.concatenate([(await lesson(server, [page], 0, 24, 0.3))[0] for page in ("model", "decode")])
    await asyncio.sleep(20)
    empty, pages = process.memory_info().rss / 2**20, ["model", "decode"] * ((STUDENTS - TRAINERS) // 2)
    together, full = await lesson(server, pages, TRAINERS, ROUNDS, PAUSE)
    await asyncio.sleep(45)  # Bokeh takes up to 32 seconds to decide that a visitor has gone.
    busy, left = process.cpu_percent(2), process.memory_info().rss / 2**20
    _, again = await lesson(server, pages, TRAINERS, 1, PAUSE)
    lone, crowd = np.percentile(alone, 95), np.percentile(together, 95)
    print(
        f"95th-percentile response: {1e3 * lone:.0f} ms alone, {1e3 * crowd:.0f} ms in class: "
        f"{crowd / lone:.1f} times (target 4)."
    )
    print(f"Memory: {(full - empty) / STUDENTS:.1f} MB a visitor (target 30).")
    print(
        f"Server MB: {empty:.0f} empty, {full:.0f} full, "
        f"{left:.0f} once they have left, {again:.0f} with a second class."
    )
    print(
        f"Processor use once they have left: {busy:.0f}%. "
        f"{len(together)} actions were answered, each to its own visitor."
    )


def main():
    with serving() as server:
        asyncio.run(measure(server))
        assert "Traceback" not in server.output() and "ERROR" not in server.output(), server.output()
