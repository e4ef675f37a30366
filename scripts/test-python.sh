#!/usr/bin/env bash
# Checks the Python client, and tests it as a user gets it: from a wheel, installed outside the checkout.
set -euo pipefail
cd "$(dirname "$0")/.."
python=${TEST_PYTHON_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/twinmesh-ci-python-tools/bin/python}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export PYTHONDONTWRITEBYTECODE=1 RUFF_NO_CACHE=true

"$python" -m ruff check --config clients/python/pyproject.toml clients/python examples/*.py libs/runner
"$python" -m ruff format --check --config clients/python/pyproject.toml clients/python examples/*.py libs/runner
(cd clients/python && "$python" -m mypy --cache-dir "$work/mypy")

"$python" -m pip -q wheel --no-deps --no-build-isolation --wheel-dir "$work" ./clients/python
"$python" -m pip -q install --no-deps --no-index --root-user-action ignore --target "$work/site" "$work"/*.whl
mkdir "$work/bin"
ln -s "$PWD/bin/twinmesh.js" "$work/bin/twinmesh"
tests=$PWD/clients/python/tests
cd "$work"
PATH="$work/bin:$PATH" PYTHONPATH="$work/site" "$python" -m pytest -q -p no:cacheprovider "$tests" "$@"
