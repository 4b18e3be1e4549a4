scripts:
- package.npm(packages=["react", "lodash"])
- package.pypi(packages=["flask", "requests"])
- run: package.npm(packages=["absent"])[0]["latest"]
  why: [package-unknown]
  onetool: {returns: unknown}
  pegboard: {returns: null}
- package.version(registry="npm", packages=["react"])
- run: 'package.version(registry="pypi", packages={"flask": "3.0.0"})'
  why: [package-behind]
  onetool: {returns: [{name: flask, registry: pypi, latest: 3.1.2, current: 3.0.0}]}
  pegboard: {returns: [{name: flask, registry: pypi, current: 3.0.0, latest: 3.1.2, behind: minor}]}
- run: 'package.version(registry="npm", packages={"react": "^17.0.2"})'
  why: [package-behind]
  onetool: {returns: [{name: react, registry: npm, latest: 19.1.0, current: 17.0.2}]}
  pegboard: {returns: [{name: react, registry: npm, current: ^17.0.2, latest: 19.1.0, behind: major}]}
- package.version(registry="openrouter", packages=["other/large"])
- package.version(registry="openrouter", packages=["acme/small-*"])
- package.version(registry="openrouter", packages=["absent"])
- package.models()
- package.models(query="SMALL", limit=1)
- package.models(provider="other")
- package.models(query="absent")
- run: package.audit(path="web")
  why: [package-audit]
  onetool:
    returns:
      manifest: <home>/project/web/package.json
      registry: npm
      packages:
      - {name: lodash, required: 4.17.21, latest: 4.17.21, status: current}
      - {name: react, required: ^17.0.2, latest: 19.1.0, status: major_update}
      summary: {current: 1, update_available: 0, major_update: 1, unknown: 0}
  pegboard:
    returns:
    - {name: react, registry: npm, current: ^17.0.2, latest: 19.1.0, behind: major, manifest: web/package.json}
    - {name: lodash, registry: npm, current: 4.17.21, latest: 4.17.21, behind: none, manifest: web/package.json}
- run: package.audit(path="api", registry="pypi")
  why: [package-audit]
  onetool:
    returns:
      manifest: <home>/project/api/requirements.txt
      registry: pypi
      packages:
      - {name: flask, required: '>=3.0', latest: 3.1.2, status: update_available}
      - {name: requests, required: ==2.32.0, latest: 2.32.0, status: current}
      summary: {current: 1, update_available: 1, major_update: 0, unknown: 0}
  pegboard:
    returns:
    - {name: flask, registry: pypi, current: '>=3.0', latest: 3.1.2, behind: minor, manifest: api/requirements.txt}
    - {name: requests, registry: pypi, current: ==2.32.0, latest: 2.32.0, behind: none, manifest: api/requirements.txt}
- run: package.audit(path="docs")
  fails: package.json
- run: package.version(registry="cargo", packages=["serde"])
  fails: registry
