def test_a_file_is_downloaded_under_its_own_name_and_a_folder_is_listed(pack):
    def step(wanted):
        return pack("openkm").call("hub_connect", resource="km", wanted=wanted, replies={})

    file, (folder,) = step("/docs/a b.md"), step("docs/").reads.values()
    assert (file.name, file.download.values) == ("a b.md", {"path": "docs/a b.md"})
    assert (folder.method, folder.values) == ("PROPFIND", {"path": "docs/"})
