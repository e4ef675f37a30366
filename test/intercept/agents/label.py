import json
import os
import urllib.request

request = urllib.request.Request(
    "https://api.github.com/repos/acme/api/issues/1/labels",
    json.dumps({"labels": ["bug"]}).encode(),
    {"Authorization": "Bearer " + os.environ["GITHUB_TOKEN"], "Content-Type": "application/json"},
)
print(urllib.request.urlopen(request).status)
