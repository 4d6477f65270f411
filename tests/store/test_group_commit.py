import threading
from concurrent.futures import ThreadPoolExecutor

from flask import Flask

from experiment.store.group_commit import MAX_BATCH, together


def send_all(commit, items):
    app = Flask("test")

    def send(item):
        with app.app_context():
            return together(commit, item)

    with ThreadPoolExecutor(len(items)) as threads:
        return [threads.submit(send, item) for item in items]


def test_those_who_wait_share_a_commit_and_each_gets_their_own_result():
    batches = []

    def commit(items):
        batches.append(items)
        threading.Event().wait(0.05)
        return [item * 2 for item in items]

    assert [sent.result() for sent in send_all(commit, range(150))] == list(range(0, 300, 2))
    assert sorted(item for batch in batches for item in batch) == list(range(150))
    assert 1 < max(map(len, batches)) <= MAX_BATCH


def test_a_commit_that_fails_fails_for_all_who_were_in_it_and_no_other():
    doomed = []

    def commit(items):
        threading.Event().wait(0.02)
        if 7 in items:
            doomed.extend(items)
            raise OSError("disk full")
        return items

    failed = [item for item, sent in enumerate(send_all(commit, range(30))) if sent.exception()]
    assert failed == sorted(doomed)
    assert 7 in failed
