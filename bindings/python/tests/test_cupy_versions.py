"""How each version of CuPy is asked for its current stream, on a mock of the little that is used."""

import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from ixview._streams import CupyOrigin


@pytest.mark.parametrize("version", [12, 13])
def test_the_stream_is_that_of_the_arrays_device(monkeypatch, version):
    devices = [0]  # the last is current
    streams = [SimpleNamespace(ptr=ptr, is_capturing=lambda ptr=ptr: ptr == 200) for ptr in (100, 200)]

    @contextmanager
    def device(number):
        devices.append(number)
        yield
        devices.pop()

    current = {12: lambda: streams[devices[-1]], 13: lambda device_id: streams[device_id]}[version]
    cuda = SimpleNamespace(get_current_stream=current, Device=device)
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(cuda=cuda))
    origins = [CupyOrigin(0), CupyOrigin(1)]
    assert [(origin.stream(), origin.is_capturing()) for origin in origins] == [(100, False), (200, True)]
    assert devices == [0]
