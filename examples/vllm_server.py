"""Starts `vllm serve` on the loopback, with its usage reports off, and talks to it."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path
from typing import IO, Any

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
HOST = "127.0.0.1"
# Without the first, vLLM finds its own address with a socket that is aimed at a public one.
PRIVATE = {
    "VLLM_HOST_IP": HOST,
    "HCCL_SOCKET_IFNAME": "lo",
    "GLOO_SOCKET_IFNAME": "lo",
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
}


@dataclass
class Server:
    process: "subprocess.Popen[bytes]"
    port: int
    log_file: IO[bytes]

    def log(self) -> str:
        return Path(self.log_file.name).read_text(errors="replace")

    @contextmanager
    def request(self, path: str, **body: object) -> Iterator[HTTPResponse]:
        """Leaving the block closes the connection, which cancels the request."""
        connection = HTTPConnection(HOST, self.port, timeout=600)
        try:
            text, headers = json.dumps(body) if body else None, {"Content-Type": "application/json"}
            connection.request("POST" if body else "GET", path, text, headers)
            with connection.getresponse() as response:
                if response.status != 200:
                    raise RuntimeError(f"{path} gave {response.status}: {response.read().decode()}")
                yield response
        finally:
            connection.close()

    def ask(self, path: str, **body: object) -> Any:
        with self.request(path, **body) as response:
            return json.load(response)

    def stream(self, path: str, **body: object) -> Iterator[Any]:
        with self.request(path, **body, stream=True) as response:
            for line in response:
                if line.startswith(b"data: {"):
                    yield json.loads(line.removeprefix(b"data: "))["choices"][0]

    def metric(self, name: str) -> float:
        with self.request("/metrics") as response:
            lines = response.read().decode().splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(f"vllm:{name}{{"))

    def await_start(self) -> None:
        for second in range(1, 1800):
            if self.process.poll() is not None:
                raise RuntimeError(f"vllm serve ended:\n{self.log()}")
            with suppress(ConnectionError), self.request("/health"):
                return
            if second % 10 == 0:
                print(f"Starting vllm serve: {second} s", file=sys.stderr)
            time.sleep(1)
        raise TimeoutError(f"vllm serve did not start:\n{self.log()}")


@contextmanager
def serving(model: str | Path, *flags: str, **settings: str) -> Iterator[Server]:
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    vllm = Path(sys.executable).with_name("vllm")
    command = [str(vllm), "serve", str(model), "--host", HOST, "--port", str(port), *flags]
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen(
            command,
            env={**os.environ, **PRIVATE, **settings},
            stdout=log,
            stderr=log,
            start_new_session=True,
        ) as process,
    ):
        try:
            server = Server(process, port, log)
            server.await_start()
            yield server
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(30)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
