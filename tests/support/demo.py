"""The example of `examples/`, with its pin moved and its caller not ported."""

from examples import demo


def moved_example(folder):
    project, upstream, swapped = demo.create(folder)
    demo.pin(project, upstream, swapped)
    demo.commit(project, "Move the pin")
    return project
