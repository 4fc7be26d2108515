- id: pincheck
  name: pincheck
  description: Check that Python code calls its dependencies the way their pinned revisions expect.
  entry: pincheck check
  language: python
  # A moved pin breaks files that the commit does not touch, and a pin can be written in any file.
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
