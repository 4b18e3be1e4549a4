servers:
  chrome-devtools:
    description: Inspect and drive Chrome
    enabled: false
    command: npx
    args: [-y, chrome-devtools-mcp@latest]
    timeout: 120
  playwright:
    description: Automate a browser
    enabled: false
    command: npx
    args: [-y, "@playwright/mcp@latest"]
    timeout: 120
  github:
    description: GitHub's repositories, issues and pull requests
    enabled: false
    url: https://api.githubcopilot.com/mcp/
    auth: {type: bearer, token: "${GITHUB_TOKEN}"}
    timeout: 120
