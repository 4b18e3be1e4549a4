# Checks that are expected to fail, each with its reason.
server: []
client: []
