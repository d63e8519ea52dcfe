"""Whose page goes next, to which worker, and how many at once."""

from collections import Counter

import pytest

from tests.support.ledger_rig import READ

ONE_READER = {"fast": 1, "assemble": 1}


@pytest.mark.parametrize("lengths", [[2000], [400, 300, 200, 500, 600]])
@pytest.mark.parametrize("already_read", range(4))
def test_a_one_page_upload_behind_2000_waiting_pages_is_next(rig, lengths, already_read):
    for length in lengths:
        rig.submit(length)
    rig.join(ONE_READER)
    rig.run(already_read)
    short = rig.submit(1)
    _under_way, following = rig.run(2)
    assert following.document == short


def test_a_new_documents_first_page_passes_the_pages_that_are_already_split(rig):
    rig.submit(2000, mode="vlm")
    rig.join({"split": 4, READ: 8})
    reading = rig.fill_readers()
    short = rig.submit(1, mode="vlm")
    rig.commit(reading.pop())
    rig.fill_readers()
    rig.commit(reading.pop())
    assert [claim.document for claim in rig.fill_readers()] == [short]


def test_a_stream_of_short_documents_does_not_starve_a_long_one(rig):
    long = rig.submit(100)
    for _ in range(40):
        rig.submit(1)
    rig.join(ONE_READER)
    assert sum(claim.document == long for claim in rig.run(40)) == 5


@pytest.mark.parametrize("capacity", [1, 6])
def test_two_keys_share_equally_whatever_each_has_queued(rig, capacity):
    for _ in range(20):
        rig.submit(100, owner="ann", priority=9)
    rig.submit(50, owner="bob")
    rig.join({"fast": capacity})
    assert Counter(claim.owner for claim in rig.run(60)) == {"ann": 30, "bob": 30}


def test_a_key_with_slow_pages_does_not_take_over_the_workers(rig):
    rig.submit(100, owner="slow")
    rig.submit(100, owner="quick")
    rig.join({"fast": 6})
    held = []
    for _ in range(10):
        for claim in rig.claim_all():
            held.append(claim) if claim.owner == "slow" else rig.commit(claim)
    assert len(held) == 3


def test_priority_comes_before_length_and_age(rig):
    low, usual, high = rig.submit(1, priority=-1), rig.submit(1), rig.submit(5, priority=1)
    rig.join(ONE_READER)
    assert [claim.document for claim in rig.run()] == [high] * 5 + [usual, low]


def test_one_document_fills_every_worker_in_proportion(rig):
    small, large = rig.join({READ: 4}), rig.join({READ: 12})
    rig.join({"split": 2})
    rig.submit(8, mode="vlm")
    assert Counter(map(rig.worker_of, rig.fill_readers())) == {small: 2, large: 6}


def test_split_runs_ahead_of_the_readers_by_half_their_capacity_and_no_more(rig):
    rig.join({"split": 3})
    rig.submit(10_000, mode="vlm")
    assert not rig.messages, "With no reader, nothing is rendered."
    rig.join({READ: 20})
    assert len(rig.fill_readers()) == 20
    read = rig.service.monitor.figures().stages["read"]
    assert (read.running, read.waiting) == (20, 10)


def test_split_pauses_while_the_images_take_too_many_bytes(make_rig):
    rig = make_rig(image_window_bytes=3000)
    rig.submit(100, mode="vlm")
    rig.join({"split": 1, READ: 20})
    rig.fill_readers()
    assert rig.service.monitor.figures().stages["read"].waiting == 3


def test_a_page_goes_only_to_the_model_that_it_was_uploaded_for(rig):
    rig.join({"split": 1, "assemble": 1, "read:markdown": 4})
    id = rig.submit(2, mode="vlm")
    assert rig.run() == []
    assert "mineru" in rig.documents.get(id).waiting_reason
    rig.join({READ: 1})
    assert len(rig.run()) == 2


def test_a_document_that_no_worker_can_read_fails_in_the_end_and_can_be_retried(make_rig):
    rig = make_rig(no_worker_timeout=60)
    id = rig.submit(2)
    rig.pass_time(55)
    assert rig.documents.get(id).status == "queued"
    rig.pass_time(15)
    assert rig.documents.get(id).error.code == "no_worker"
    rig.join(ONE_READER)
    rig.documents.retry(id)
    rig.run()
    assert rig.documents.get(id).status == "done"


def test_dispatch_takes_as_many_commands_however_many_documents_wait(rig):
    def commands_for_ten_pages():
        rig.redis.config_resetstat()
        rig.run(10)
        return sum(command["calls"] for command in rig.redis.info("commandstats").values())

    rig.join(ONE_READER)
    rig.submit(30)
    rig.run(1)
    few = commands_for_ten_pages()
    for _ in range(200):
        rig.submit(30)
    assert commands_for_ten_pages() <= few + 20
