def test_its_examples_are_diffs_that_it_can_read(pack):
    examples = pack("change-review").call("hub_examples").runs
    for target in {example.target for example in examples}:
        (item,) = pack("change-review").project("propose", target.name, target.text).items.each()
        assert item.fields == {
            "file": "a.py",
            "header": "@@ -1 +1 @@",
            "text": "-tries = 1\n+tries = 99",
        }
    assert {example.requirement for example in examples} == {"proposal", "findings", "verdict"}
