import copy_engine


def send(channel, mine, theirs, size):
    copy_engine.put(channel, mine, theirs, size)
    copy_engine.wait(channel)
