name: pincheck
description: Check that Python code calls its dependencies the way their pinned revisions expect.

inputs:
  path:
    description: The project's folder.
    default: "."
  args:
    description: More options for pincheck, separated by white space. Quotes have no meaning here.
    default: ""
  sarif:
    description: A file to write a SARIF report to.
    default: ""
  cache:
    description: Whether to keep the sources of the dependencies between runs.
    default: "true"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install pincheck
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I keeps the checked project's files off Python's path.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/pincheck"
        if [ "$RUNNER_OS" = Windows ]; then bin=Scripts; else bin=bin; fi
        "$RUNNER_TEMP/pincheck/$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

    - id: cache
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/pincheck-cache
        key: pincheck-${{ runner.os }}-${{ inputs.path }}-${{ hashFiles('**/pyproject.toml', '**/requirements*.txt', '**/*.lock', '**/setup.*') }}
        restore-keys: pincheck-${{ runner.os }}-

    - name: Run pincheck
      shell: bash
      env:
        PINCHECK_CACHE_DIR: ${{ runner.temp }}/pincheck-cache
        PROJECT: ${{ inputs.path }}
        ARGS: ${{ inputs.args }}
        SARIF: ${{ inputs.sarif }}
      run: |
        if [ "$RUNNER_OS" = Windows ]; then bin=Scripts; else bin=bin; fi
        read -r -d '' -a more <<< "$ARGS" || true
        "$RUNNER_TEMP/pincheck/$bin/pincheck" check "$PROJECT" --format github \
          --output "markdown=$GITHUB_STEP_SUMMARY" ${SARIF:+--output "sarif=$SARIF"} "${more[@]}"

    # Saved after a failure too, because the next push to that branch needs the same sources.
    - if: ${{ !cancelled() && steps.cache.outcome == 'success' && steps.cache.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/pincheck-cache
        key: ${{ steps.cache.outputs.cache-primary-key }}
