set -e
api=https://api.github.com/repos/acme/api
curl -fsS "$api/issues/1/labels" -H "Authorization: token $GITHUB_TOKEN" -d '{"labels":["bug"]}' > /dev/null
curl -fsS "$api/issues/1" -H "Authorization: Bearer $GITHUB_TOKEN"
