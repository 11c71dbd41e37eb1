"""Messages between the Hub and a worker, however the pipe cuts them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from circle_hub_plugins.worker import Frames, Reply, frame


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.binary(max_size=20), max_size=4), st.integers(1, 70))
def test_a_message_arrives_whole_in_chunks_of_any_size(values, size):
    sent, frames = b"".join(frame(Reply(), values)), Frames()
    *before, last = [frames.feed(sent[at : at + size]) for at in range(0, len(sent), size)]
    assert last == [b"{}", *values]
    assert all(each is None for each in before)


def test_bytes_after_a_message_are_refused():
    with pytest.raises(ValueError, match="bytes follow"):
        Frames().feed(b"".join(frame(Reply(), [b"value"])) + b"!")
