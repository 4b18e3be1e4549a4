import yaml

workflow = yaml.safe_load("""
on: [push]
defaults: &defaults {image: "node:20", retries: 2}
jobs:
  test:
    <<: *defaults
    retries: 3
    env:
    script: |
      npm ci
      npm test
    note: >-
      folded
      text # not a comment
""")
print(workflow)
