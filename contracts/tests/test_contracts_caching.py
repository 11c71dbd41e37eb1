import threading
from concurrent.futures import ThreadPoolExecutor

from circle_hub_contracts import cached_property


class Slow:
    def __init__(self):
        self.begun, self.may_end, self.computed = threading.Event(), threading.Event(), 0

    @cached_property
    def value(self):
        self.computed += 1
        self.begun.set()
        return self.may_end.wait(20)


def test_a_slow_object_holds_up_only_those_who_want_its_own_value():
    slow, quick = Slow(), Slow()
    quick.may_end.set()
    with ThreadPoolExecutor(3) as threads:
        waiting = [threads.submit(lambda: slow.value) for _ in range(2)]
        slow.begun.wait()
        assert threads.submit(lambda: quick.value).result(10)
        slow.may_end.set()
        assert [each.result() for each in waiting] == [True, True]
    assert (slow.computed, quick.computed) == (1, 1)
