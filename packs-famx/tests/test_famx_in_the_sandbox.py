def test_a_sync_asks_for_the_build_sites_index_or_says_that_there_is_none(pack):
    def planned(**resources):
        return pack("famx").call("hub_plan_sync", resources=resources, settings={}, listings={})

    assert [each.partition(":")[0] for each in planned(builds="build-site").to_list] == ["builds"]
    assert (planned(defects="plm").to_list, len(planned(defects="plm").gaps)) == ((), 1)
