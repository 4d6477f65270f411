"""The routes that serve the participant's page."""


def test_a_sound_is_served_whole_or_in_byte_ranges(site):
    site.add()
    address = f"/audio/{site.visitor().start().trials[0]['sound']}.wav"
    whole = site.client.get(address)
    part = site.client.get(address, headers={"Range": "bytes=0-1"})
    assert (whole.status_code, whole.headers["Accept-Ranges"]) == (200, "bytes")
    assert (part.status_code, part.data) == (206, b"RI")
    assert part.headers["Content-Range"] == f"bytes 0-1/{len(whole.data)}"
    assert site.client.get(address, headers={"Range": "bytes=99999999-"}).status_code == 416


def test_only_a_private_link_is_made_into_a_qr_code(site):
    site.add()
    link = f"http://lab.example/s/tiny#run={site.visitor().start().token}"
    assert site.client.post("/qr-code", data=link).json["rows"]
    assert site.client.post("/qr-code", data="http://lab.example/").status_code == 404
    assert site.client.post("/qr-code", data="x" * 5000 + link).status_code == 413
